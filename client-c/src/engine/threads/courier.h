#include "client-c/src/engine/threads/rounds.h"
#define saveslot_courier_notify saveslot_rounds_notify
