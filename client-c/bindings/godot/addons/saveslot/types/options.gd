class_name SaveslotOptions
extends RefCounted
## What goes with a save.

var label: String ## Text for a list of saves.
var cover: Image ## A small picture for that list, kept as the file "cover.png".
var meta: Dictionary ## The game's own fields, which must suit JSON.
var playtime: float ## In seconds.
var progress: float ## On the game's own scale.
var files: Dictionary[String, PackedByteArray] ## More files, by their paths.
var queued: bool ## Copy the bytes and return. They reach the disk moments later.
var new_game: bool ## It continues nothing. If the slot holds a save, the status is CONFLICT: ask, then set [member replace].
var replace: bool ## A new game, in place of what the slot holds.
var keep_both: bool ## If it continues nothing and the slot holds a save, make a conflict.
var permadeath: bool ## For a new game: deleting it erases it on every device.
var resolve: bool ## A merge of the sides of the slot's conflict, which it settles.
var continues: int ## The id of the save that this one continues. The default is the last that was loaded or saved.
