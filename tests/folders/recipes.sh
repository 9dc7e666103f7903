#!/bin/sh
# The two recipes of docs/cli.md, word for word, with the real programs on two home folders.
# Usage: recipes.sh BUILD. Run it in a network namespace of its own, as `make test-recipes` does:
# the game looks for servers on the internet.
set -eu

docs=$PWD/docs/cli.md
PATH=$1:$PATH:/usr/games:/usr/sbin
[ "$(ip -o link | wc -l)" = 1 ] || { echo 'This needs a network with only loopback.' >&2; exit 2; }
ip link set lo up

work=$(mktemp -d)
chmod 755 "$work"
trap 'kill $server $display; wait; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
saveslotd --data "$work/data" 2>"$work/server.log" >&2 &
server=$!
Xvfb -displayfd 3 -screen 0 800x600x24 -nolisten tcp -noreset 3>"$work/display" 2>/dev/null &
display=$!

fail() {
    echo "FAILED: $1" >&2
    cat "$work/run.log" >&2
    exit 1
}

eventually() {
    for _ in $(seq 300); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.2
    done
    fail "never true: $*"
}

on() {
    home=$work/$1
    shift
    env -u SAVESLOT_HOME -u XDG_STATE_HOME -u XDG_DATA_HOME -u XDG_CONFIG_HOME HOME="$home" "$@"
}

# Starts the recipe for a slot on a device, and waits for its window.
launch() {
    on "$1" sh -c "$(grep "^saveslot run $2 " "$docs")" >>"$work/run.log" 2>&1 &
    session=$!
    eventually xdotool search --onlyvisible --name "$3"
    window=$(xdotool search --onlyvisible --name "$3")
    xdotool windowfocus --sync "$window" mousemove --window "$window" 300 300
}

# Both programs take SIGTERM as a request to quit.
quit() {
    kill "$(xdotool getwindowpid "$window")"
    wait "$session" || fail "the game ended with $?"
}

# A Game Boy cartridge with a battery, whose program adds one to the first byte of its save.
make_rom() {
    head -c 32768 /dev/zero >"$1"
    put() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }
    put "$1" 256 '\0000\0303\0120\0001\0316\0355\0146\0146' # jump to 0x150; what emulators look for
    put "$1" 327 '\0003\0000\0002'                          # MBC1 with 8 KiB of saved RAM
    put "$1" 336 '\0076\0012\0352\0000\0000\0041\0000\0240\0064\0030\0376'
}

launches_counted() {
    od -An -tu1 -N1 "$work/$1/roms/zelda.sav" | tr -d ' '
}

: >"$work/run.log"
eventually test -s "$work/display"
DISPLAY=:$(cat "$work/display")
export DISPLAY SDL_AUDIODRIVER=dummy
mkdir -p "$work/pc/roms" "$work/deck/roms"
eventually on pc saveslot login --device PC
on deck saveslot login --device Deck --code "$(on pc saveslot pair --json | sed 's/.*"pairing_code":"\([^"]*\)".*/\1/')"

make_rom "$work/pc/roms/zelda.gb"
make_rom "$work/deck/roms/zelda.gb"
for device in pc deck pc; do
    launch $device zelda mGBA
    sleep 2
    xdotool key shift+F1
    eventually test -s "$work/$device/roms/zelda.ss1"
    quit
done
# Fresh saved RAM is all ones, so the first launch leaves 0.
[ "$(launches_counted deck) $(launches_counted pc)" = '1 2' ] || fail 'a session was missed'
[ "$(on pc saveslot ls zelda | awk 'NR > 1 { printf "%s ", $1 }')" = 'zelda.sav zelda.ss1 ' ] ||
    fail 'the slot holds other files'
echo 'mGBA: three sessions on two devices, each from the save of the one before.'

saves=.local/share/openttd/save
for device in pc deck; do
    mkdir -p "$work/$device/.config/openttd"
    printf '[misc]\nlanguage = english.lng\n[gui]\nautosave_on_exit = true\n' \
        >"$work/$device/.config/openttd/openttd.cfg"
done
# Opens the game's console, which closes again when a game is begun or loaded, and types commands.
console() {
    xdotool sleep 8 key grave sleep 1
    for line; do
        xdotool type --delay 50 "$line"
        xdotool key Return sleep 0.5
    done
}

# Begins or loads a game, notes which world that is, and saves it.
play_openttd() {
    launch "$1" openttd OpenTTD
    console "$2"
    console "script $work/$1/world" getseed script "save $3"
    eventually test -s "$work/$1/$saves/$3.sav"
    sleep 1
    quit
}
play_openttd pc newgame first
play_openttd deck 'load first.sav' second
seed=$(grep 'Seed' "$work/pc/world") || fail 'the game did not begin'
grep -qxF "$seed" "$work/deck/world" || fail 'another world was loaded'
on pc saveslot sync openttd "$work/pc/$saves"
listing() { (cd "$work/$1/$saves" && stat -c '%n %.6Y' ./*.sav && cksum ./*.sav); }
[ "$(listing pc)" = "$(listing deck)" ] || fail 'the saves differ'
echo 'OpenTTD: a game begun on one device was loaded and saved on the other.'
on pc saveslot status
[ -z "${VERBOSE-}" ] || cat "$work/run.log"
