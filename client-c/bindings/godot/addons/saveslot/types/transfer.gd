class_name SaveslotTransfer
extends RefCounted
## An upload or a download, begun or waiting.

var slot: String ## The slot's name.
var is_upload: bool ## It goes to the server.
var done_bytes: int ## So far.
var total_bytes: int ## In all. This shrinks if only a part has to travel.


func _init(fields: Dictionary) -> void:
	SaveslotResult.fill(self, fields)
