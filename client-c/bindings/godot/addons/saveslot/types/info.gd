class_name SaveslotInfo
extends RefCounted
## A save, without its bytes.

var id: int ## Names this copy in this store; 0 if it is not here.
var slot: String ## The slot's name.
var label: String ## The text that the game gave it.
var meta: Dictionary ## The game's own fields, as JSON holds them.
var device: String ## Where it was saved.
var build: String ## The version of the game that saved it.
var rev: String ## Names it on the server; empty while it is stored only here.
var saved_at: String ## When it reached the server, in UTC; or empty.
var played_at: String ## When it was played, in UTC; or empty.
var playtime: float ## In seconds.
var progress: float ## On the game's own scale.
var size: int ## The bytes of all its files.
var format: int ## The format that it was saved in, before any upgrade.
var permadeath: bool ## Deleting it erases it on every device.
var outdated: bool ## The server is known to have a newer save, which is not here yet.
var refusal: String ## Why the server has not taken it; or empty.
var conflict: bool ## The slot has sides to choose from.
var mine: bool ## Of the sides of a conflict, the one that loading gives.
var deleted: bool ## This side deleted the slot.
var ancestor: bool ## This is where the sides parted.


func _init(fields: Dictionary) -> void:
	SaveslotResult.fill(self, fields)
