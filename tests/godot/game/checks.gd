extends "test.gd"
## What is particular to Godot, and the calls that the story leaves out.

const Status := SaveslotResult.Status


func _ready() -> void:
	_check_types()
	_check_nodes()
	await _check_moving_nodes()
	_check_sealing()
	_check_progress()
	await _check_network()
	await _check_cancelling()
	await _check_page()
	finish()


func _check_types() -> void:
	works(Saveslot.open({folder = folder + "/types"}))
	equal([Saveslot.load_data("a").status, Saveslot.load_data("a").has_failed()], [Status.NO_SAVE, false])
	var cells: Array[Vector2i] = [Vector2i(1, 2)]
	var data := {seed = 9007199254740993, at = Transform3D.IDENTITY, tint = Color.GOLD, cells = cells}.merged({7: 1.0})
	var options := SaveslotOptions.new()
	options.label = "a \"b\" \\v Zoë 🙂"
	options.meta = {odd = "\u0001\v\n"}
	options.cover = Image.create_empty(3, 2, false, Image.FORMAT_RGB8)
	options.files["empty"] = PackedByteArray()
	works(Saveslot.save_data("a", data, options))
	var save := Saveslot.load_data("a")
	equal(var_to_str(save.data), var_to_str(data))
	equal([save.info.label, save.info.meta, save.get_cover().get_width(), save.files.size()], [options.label, options.meta, 3, 3])

	options.new_game = true
	equal(Saveslot.save_data("a", {}, options).status, Status.CONFLICT)
	works(Saveslot.save_bytes("text", "not a Dictionary".to_utf8_buffer()))
	equal(Saveslot.load_data("text").has_failed(), true)
	works(Saveslot.delete("text"))
	works(Saveslot.save_bytes("objects", var_to_bytes_with_objects({trap = Resource.new()})))
	Engine.print_error_messages = false
	equal(Saveslot.load_data("objects").status, Status.INCOMPATIBLE)
	Engine.print_error_messages = true

	works(Saveslot.open({folder = folder + "/types", format = 2}))
	equal(Saveslot.load_data("a").status, Status.INCOMPATIBLE)
	Saveslot.upgrade = func(old: SaveslotSave, from: int) -> void: old.data[from] = true
	equal(Saveslot.load_data("a").data.has_all([0, 1, 7]), true)


func _add_chest(chest: String, state: Dictionary) -> Node:
	var node := Node.new()
	node.name = chest
	add_child(node)
	Saveslot.register_node(node, func() -> int: return state.gold, func(gold: int) -> void: state.gold = gold)
	return node


func _check_nodes() -> void:
	var here := {gold = 1}
	var away := {gold = 2}
	_add_chest("here", here)
	_add_chest("away", away).free()
	works(Saveslot.save_nodes("nodes"))
	here.gold = 0
	away.gold = 0
	works(Saveslot.load_nodes("nodes"))
	_add_chest("away", away)
	equal([here.gold, away.gold], [1, 2])
	Saveslot.forget_nodes()


func _check_moving_nodes() -> void:
	var state := {gold = 1}
	var hero := _add_chest("hero", state)
	var key := str(hero.get_path())
	Saveslot.register_node(hero, func() -> int: return -state.gold, func(_debt: int) -> void: pass, "debt")
	remove_child(hero)
	state.gold = 2
	add_child(hero)
	works(Saveslot.save_nodes("moved"))
	equal(Saveslot.load_data("moved").data, {key: 2, "debt": -2})

	# One is away during a load. The other is of a later level, and its scene is changed with the load.
	var later := _add_chest("later", {gold = 9})
	state.gold = 3
	remove_child(hero)
	works(Saveslot.load_nodes("moved"))
	later.free()
	add_child(hero)
	equal(state.gold, 2)
	await get_tree().process_frame
	state.gold = 4
	hero.free()
	works(Saveslot.save_nodes("moved"))
	equal(Saveslot.load_data("moved").data, {key: 4, "debt": -4})


func _check_sealing() -> void:
	ProjectSettings.set_setting("saveslot/config/seal_key", "a key of some thirty-two letters")
	for launch: int in [1, 2]:
		works(Saveslot.open({folder = folder + "/sealed"}))
		works(Saveslot.save_data("a", {launches = Saveslot.load_data("a").data.get("launches", 0) + 1}))
	equal(Saveslot.load_data("a").data, {launches = 2})
	ProjectSettings.set_setting("saveslot/config/seal_key", null)
	Engine.print_error_messages = false
	equal(Saveslot.open({folder = folder + "/sealed"}).status, Status.INCOMPATIBLE)
	Engine.print_error_messages = true
	works(Saveslot.open({folder = folder + "/types"}))


func _check_progress() -> void:
	Saveslot.update_stat("best", 0.1, Saveslot.Operation.MAX, "ann")
	Saveslot.note("beasts", "rat", Saveslot.EntryState.SEEN)
	Saveslot.set_setting("keys", ["w", true])
	equal([Saveslot.get_stat("best"), Saveslot.get_entry("beasts", "rat")], [0.1, Saveslot.EntryState.SEEN])
	equal([Saveslot.get_setting("keys"), Saveslot.get_setting("other", 3)], [["w", true], 3])


func _check_network() -> void:
	works(Saveslot.open({folder = folder + "/network", server = server, game = "coins"}))
	for level: int in [1, 2]:
		works(Saveslot.save_data("a", {level = level}))
		works(await Saveslot.flush(60))
	works(await Saveslot.restore("a", (await Saveslot.get_history("a")).items[1]))
	works(await Saveslot.fetch("a"))
	equal([Saveslot.load_data("a").data, Saveslot.get_transfer()], [{level = 1}, null])
	works(await Saveslot.start("b", (await Saveslot.get_templates()).items[0].slot))
	equal(Saveslot.load_bytes("b").bytes.get_string_from_utf8(), "start")
	equal((await Saveslot.get_achievements()).items[0].target, 3.0)
	equal((await Saveslot.get_profile()).guest, true)
	equal((await Saveslot.get_identities()).subjects.size(), 0)
	equal([(await Saveslot.link("steam", "00")).code, (await Saveslot.unlink("steam")).code], ["provider_not_found", "identity_not_found"])
	equal((await Saveslot.register("user%d" % randi(), "a long password")).recovery_codes.size() > 0, true)
	works(await Saveslot.sign_out())
	works(Saveslot.save_data("c", {}))
	works(await Saveslot.erase_player())
	equal(Saveslot.list().items.size(), 0)


func _check_cancelling() -> void:
	works(Saveslot.open({folder = folder + "/cancel", server = OS.get_environment("SILENT_SERVER")}))
	equal(Saveslot.load_data("a").status, Status.NOT_SYNCED)
	equal((await Saveslot.refresh(0.02)).status, Status.TIMED_OUT)
	Saveslot.cancel.call_deferred("profile")
	equal((await Saveslot.get_profile()).status, Status.CANCELLED)
	Saveslot.open.call_deferred({folder = folder + "/page", server = server})
	equal((await Saveslot.get_profile()).status, Status.CANCELLED)


func _check_page() -> void:
	for launch: int in [1, 2]:
		var script: GDScript = load("res://tests/page.gd")
		var page: Node = script.new()
		add_child(page)
		await Saveslot.synced
		equal(Saveslot.load_data("quick").data, {launches = launch})
