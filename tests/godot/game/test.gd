extends Node

var server := OS.get_environment("SERVER")
var folder := OS.get_environment("HOME")
var _has_failed := false


func equal(got: Variant, wanted: Variant) -> void:
	if typeof(got) != typeof(wanted) or got != wanted:
		_has_failed = true
		printerr("wanted %s, got %s at %s" % [var_to_str(wanted), var_to_str(got), get_stack().slice(1, 2)])


func works(result: SaveslotResult) -> void:
	equal(str(result), "OK")


func until(condition: Callable) -> void:
	while not condition.call():
		await get_tree().process_frame


func finish() -> void:
	print("failed" if _has_failed else "checked")
	get_tree().quit()
