extends Node
## An autoload that runs the script named in GODOT_TEST. All but the tour do without the sample.


func _ready() -> void:
	var test := OS.get_environment("GODOT_TEST")
	await get_tree().process_frame
	await Saveslot.refresh()
	if test != "tour":
		get_tree().unload_current_scene()
	var script: GDScript = load("res://tests/%s.gd" % test)
	var node: Node = script.new()
	add_child(node)
