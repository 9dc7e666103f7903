extends RefCounted
## Turns saves into the flat interface's files, and back.

const Channel := preload("channel.gd")
const PASSED_ON: Array[String] = [
	"meta", "playtime", "progress", "queued", "new_game", "replace", "keep_both", "permadeath", "resolve", "continues",
]

var _channel: Channel
var _format: int


func _init(channel: Channel, format: int) -> void:
	_channel = channel
	_format = format


func write(slot: String, bytes: PackedByteArray, options: SaveslotOptions) -> Dictionary:
	var arguments := {slot = slot}
	if not options:
		return _channel.ask("save", arguments, bytes)
	for field in PASSED_ON:
		arguments[field] = options.get(field)
	if options.label:
		arguments.label = options.label
	var more := options.files.duplicate()
	if options.cover:
		more["cover.png"] = options.cover.save_png_to_buffer()
	var files: Array[Dictionary] = [{path = "save", size = bytes.size()}]
	for path: String in more:
		var part: PackedByteArray = more[path]
		files.append({path = path, size = part.size()})
		bytes = bytes + part
	arguments.files = files
	return _channel.ask("save", arguments, bytes)


func read(kind: String, arguments: Dictionary) -> SaveslotSave:
	var reply := _channel.ask(kind, arguments)
	var save := SaveslotSave.new(reply)
	var files: Array = reply.get("files", [])
	for index in files.size():
		var bytes := _channel.file(index)
		if bytes.size() != files[index].size:
			return SaveslotSave.new({status = "no_memory", code = "no_memory", detail = "There is not enough memory."})
		save.files[files[index].path] = bytes
		if index == reply.get("main_file", -1):
			save.bytes = bytes
	return save


func upgraded(save: SaveslotSave, upgrade: Callable) -> SaveslotSave:
	if not save.ok or save.info.format >= _format:
		return save
	if not upgrade.is_valid():
		return _incompatible("The save is of format %d, and Saveslot.upgrade is not set." % save.info.format)
	for from in range(save.info.format, _format):
		upgrade.call(save, from)
	return save


static func decoded(save: SaveslotSave) -> SaveslotSave:
	if not save.ok:
		return save
	var is_dictionary := save.bytes.size() >= 4 and save.bytes[0] == TYPE_DICTIONARY
	var data: Variant = bytes_to_var(save.bytes) if is_dictionary else null
	if data is not Dictionary:
		return _incompatible("The save is not a Dictionary without objects. Use load_bytes().")
	save.data = data
	return save


static func holds_object(value: Variant) -> bool:
	if value is Dictionary:
		var dictionary: Dictionary = value
		return holds_object(dictionary.keys()) or holds_object(dictionary.values())
	if value is Array:
		var array: Array = value
		return array.any(holds_object)
	return value is Object


static func _incompatible(detail: String) -> SaveslotSave:
	return SaveslotSave.new({status = "incompatible", code = "incompatible", detail = detail})
