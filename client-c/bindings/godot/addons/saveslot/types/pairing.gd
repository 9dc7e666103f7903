class_name SaveslotPairing
extends SaveslotResult
## A code that signs another device in to the player's account, once.

var pairing_code: String ## To show to the player.
var expires_at: String ## In UTC.


func _read(body: Dictionary) -> void:
	fill(self, body)
