extends "test.gd"
## The first launch saves and quits before it has heard from the server. The second has no server.


func _ready() -> void:
	if Saveslot.list().items.is_empty():
		works(Saveslot.open({server = server}))
		works(Saveslot.save_data("a", {level = 1}))
	else:
		equal(Saveslot.get_state().pending_saves, 0)
	finish()
