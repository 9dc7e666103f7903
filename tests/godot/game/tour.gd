extends "test.gd"
## Plays the sample with keys and clicks, as two devices in turn, and keeps a picture of each scene.

@onready var _main := get_tree().current_scene


func _ready() -> void:
	await _become("pc", server)
	await _click("NewGame")
	for keys: Array in [[KEY_RIGHT, 3], [KEY_DOWN, 2], [KEY_RIGHT, 5], [KEY_UP, 4], [KEY_RIGHT, 5], [KEY_DOWN, 3]]:
		var key: Key = keys[0]
		for step: int in keys[1]:
			await _press(key)
	equal(Saveslot.get_stat("coins"), 3.0)
	await until(func() -> bool: return _part("AchievementPopup").modulate.a == 1 and _part("AchievementPopup").visible)
	await _picture("popup")
	await _press(KEY_ESCAPE)
	await _click("Show")
	await until(func() -> bool: return _part("Code").visible and _part("SyncIndicator").get("text") == "Saved on the server")
	await until(func() -> bool: return not _part("AchievementPopup").visible)
	await _picture("menu")
	var code: String = _part("Code").get("text")
	var slot := Saveslot.list().items[0].slot

	await _become("deck", server)
	var options := SaveslotOptions.new()
	options.label = "9 coins"
	options.playtime = 4000
	works(Saveslot.save_data(slot, {"/root/Main/World/Field": {hero = Vector2i.ONE, coin = Vector2i(3, 3), coins = 9, playtime = 0.0}}, options))
	_part("Entry").set("text", " %s " % code.to_lower())
	await _click("Link")
	await until(func() -> bool: return _part("ConflictChooser").visible)
	var keep := _part("ConflictChooser").find_children("Action", "Button", true, false)[1] as Button
	equal(keep.disabled, true)
	await until(func() -> bool: return not keep.disabled)
	await _picture("conflict")
	var scene: PackedScene = load("res://addons/saveslot/ui/conflict_chooser.tscn")
	var late: Control = scene.instantiate()
	add_child(late)
	await get_tree().process_frame
	equal(late.visible, true)
	late.free()
	await _click_at(keep)
	equal([_part("ConflictChooser").visible, Saveslot.list().items[0].label], [false, "3 coins"])
	await _click("Action")
	equal(_part("Field").get("coins"), 3)
	finish()


func _become(device: String, url: String) -> void:
	works(Saveslot.open({folder = folder.path_join(device), device = device, server = url}))
	works(await Saveslot.refresh(60))


func _part(part: String) -> Control:
	return _main.find_child(part, true, false)


func _send(event: InputEvent) -> void:
	for is_pressed: bool in [true, false]:
		var copy := event.duplicate() as InputEvent
		copy.set("pressed", is_pressed)
		get_viewport().push_input(copy, true)
	await get_tree().process_frame
	await get_tree().process_frame


func _press(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	await _send(event)


func _click(part: String) -> void:
	await _click_at(_part(part))


func _click_at(control: Control) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.position = control.get_global_rect().get_center()
	await _send(event)


func _picture(title: String) -> void:
	if DisplayServer.get_name() != "headless":
		await RenderingServer.frame_post_draw
		get_viewport().get_texture().get_image().save_png(OS.get_environment("PICTURES").path_join(title + ".png"))
