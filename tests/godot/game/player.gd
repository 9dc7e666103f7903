extends Node
## The story's player. See tests/bindings/story.js.

var _heard: Array[String] = []


func _ready() -> void:
	Saveslot.conflict.connect(func(slot: String) -> void: _heard.append("conflict " + slot))
	Saveslot.unlocked.connect(func(id: String, _title: String) -> void: _heard.append("unlocked " + id))
	Saveslot.upgrade = func(save: SaveslotSave, _from: int) -> void: save.bytes += " (upgraded)".to_utf8_buffer()
	while true:
		var command: Dictionary = JSON.parse_string(OS.read_string_from_stdin(4096))
		var verb: String = command.verb
		command.erase("verb")
		if verb == "close":
			break
		var reply := {}
		var result := await _perform(verb, command, reply)
		reply.status = str(SaveslotResult.Status.find_key(result.status)).to_lower() if result else "ok"
		print(JSON.stringify(reply))
	get_tree().quit()


func _perform(verb: String, command: Dictionary, reply: Dictionary) -> SaveslotResult:
	var slot: String = command.get("slot", "")
	var subject: String = command.get("name", "")
	var number: float = command.get("value", command.get("side", 0))
	match verb:
		"open":
			return Saveslot.open(command)
		"refresh":
			return await Saveslot.refresh(60)
		"flush":
			return await Saveslot.flush(60)
		"save":
			return Saveslot.save_bytes(slot, str(command.text).to_utf8_buffer())
		"load":
			var save := Saveslot.load_bytes(slot)
			reply.text = save.bytes.get_string_from_utf8()
			return save
		"sides":
			var sides := Saveslot.get_sides(slot)
			reply.texts = sides.items.map(func(side: SaveslotInfo) -> String: return Saveslot.peek(side).bytes.get_string_from_utf8())
			return sides
		"choose":
			return Saveslot.choose(Saveslot.get_sides(slot).items[int(number)])
		"pairing_code":
			var pairing := await Saveslot.new_pairing_code()
			reply.pairing_code = pairing.pairing_code
			return pairing
		"sign_in":
			return await Saveslot.sign_in(command, Saveslot.GuestData.MERGE)
		"set_display_name":
			return await Saveslot.set_display_name(subject)
		"leaderboard":
			var board := await Saveslot.get_leaderboard(subject)
			reply.rows = board.entries.map(func(row: SaveslotLeaderboard.Entry) -> Dictionary: return {rank = row.rank, name = row.display_name, value = row.value})
			return board
		"add_stat":
			Saveslot.update_stat(subject, number)
		"stat":
			reply.value = Saveslot.get_stat(subject)
		"unlock":
			Saveslot.unlock(subject)
		"is_unlocked":
			reply.value = Saveslot.is_unlocked(subject)
		"await":
			while "%s %s" % [command.event, subject] not in _heard:
				await get_tree().process_frame
		_:
			return SaveslotResult.new({status = "invalid"})
	return null
