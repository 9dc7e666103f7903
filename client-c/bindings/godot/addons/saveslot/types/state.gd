class_name SaveslotState
extends RefCounted
## How syncing stands.

var player_id: String ## To show, for support. Empty until the server has been reached.
var username: String ## Empty if the player has none.
var guest: bool ## Nothing but its devices leads to the account.
var online: bool ## The latest sync reached the server.
var sign_in_needed: bool ## Syncing waits for the player to sign in.
var refreshed: bool ## The server's list of slots has been seen since opening or signing in.
var pending_saves: int ## Saves that are not on the server yet.
var pending_updates: int ## Changes of progress that are not on the server yet.
var code: String ## Why the latest sync fell short, for programs; or empty.
var detail: String ## The same, as a sentence.


func _init(fields: Dictionary) -> void:
	SaveslotResult.fill(self, fields)
