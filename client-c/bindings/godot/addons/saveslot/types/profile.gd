class_name SaveslotProfile
extends SaveslotResult
## The player, as the server knows them.

var id: String ## To show, for support.
var username: String ## Empty if they have none.
var display_name: String ## Their name on leaderboards.
var guest: bool ## Nothing but their devices leads to this account.
var usage: Dictionary ## Such as [code]stored_bytes[/code] and [code]slots[/code].
var limits: Dictionary ## The most that each of those may be.


func _read(body: Dictionary) -> void:
	fill(self, body)
