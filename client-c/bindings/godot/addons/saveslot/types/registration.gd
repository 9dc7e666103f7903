class_name SaveslotRegistration
extends SaveslotResult
## The outcome of giving the player a username.

var recovery_codes: PackedStringArray ## Show these now. They are not given again.


func _read(body: Dictionary) -> void:
	fill(self, body)
