extends "test.gd"
## The benchmark: what the calls that a frame makes cost on the game's thread.


func _ready() -> void:
	works(Saveslot.open({folder = folder + "/frames", server = server, game = "default"}))
	works(await Saveslot.refresh(60))
	var bytes := Crypto.new().generate_random_bytes(1 << 20)
	var options := SaveslotOptions.new()
	options.queued = true
	_time("idle poll", 100000, 0, Saveslot._process.bind(0))
	_time("stat update", 100000, 0, Saveslot.update_stat.bind("steps", 1))
	_time("queued 1 MiB save", 200, 16, func() -> void:
		bytes[0] += 1
		Saveslot.save_bytes("a", bytes, options))
	finish()


func _time(title: String, count: int, pause_ms: int, action: Callable) -> void:
	var micros := PackedInt64Array()
	for index in count:
		var start := Time.get_ticks_usec()
		action.call()
		micros.append(Time.get_ticks_usec() - start)
		if pause_ms:
			OS.delay_msec(pause_ms)
	micros.sort()
	print("%s: median %d us, p99 %d us" % [title, micros[int(count * 0.5)], micros[int(count * 0.99)]])
