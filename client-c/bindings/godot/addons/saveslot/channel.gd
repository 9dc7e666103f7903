extends RefCounted
## One handle of the flat interface, with a coroutine for each network call.

signal happened(event: Dictionary)


class Call:
	signal ended(reply: Dictionary)
	var name: String


var _handle: int = SaveslotNative.create()
var _calls: Dictionary[int, Call] = {}


## Makes a local call, and returns whether it worked. [method reply] says more.
func send(name: String, arguments: Dictionary = {}, bytes := PackedByteArray()) -> bool:
	return SaveslotNative.send(_handle, name, JSON.stringify(arguments, "", false, true), bytes) == 0


func reply() -> Dictionary:
	var json: String = SaveslotNative.reply(_handle)
	return JSON.parse_string(json)


func ask(name: String, arguments: Dictionary = {}, bytes := PackedByteArray()) -> Dictionary:
	send(name, arguments, bytes)
	return reply()


func file(index: int) -> PackedByteArray:
	return SaveslotNative.file(_handle, index)


func request(name: String, arguments: Dictionary = {}) -> Dictionary:
	var id: int = SaveslotNative.begin(_handle, name, JSON.stringify(arguments, "", false, true))
	if id == 0:
		return reply()
	var open := Call.new()
	open.name = name
	_calls[id] = open
	return await open.ended


## With no name, every call.
func cancel(name: String) -> void:
	for id in _calls:
		if name.is_empty() or _calls[id].name == name:
			SaveslotNative.cancel(_handle, id)


func poll() -> void:
	while SaveslotNative.poll(_handle):
		var event := reply()
		var id: int = event.get("call", 0)
		if _calls.has(id):
			_end(id, event)
		else:
			happened.emit(event)


## For quitting, when no frame is left to await. The game hears no more events.
func flush_now(timeout_ms: int) -> void:
	var id: int = SaveslotNative.begin(_handle, "flush", JSON.stringify({timeout_ms = timeout_ms}))
	while id != 0:
		if not SaveslotNative.poll(_handle):
			OS.delay_msec(1)
		elif reply().get("call", 0) == id:
			return


## Whoever still awaits a call is told that it was cancelled.
func close() -> void:
	SaveslotNative.close(_handle)
	for id: int in _calls.keys():
		_end(id, {status = "cancelled", code = "cancelled", detail = "The store was closed."})


func _end(id: int, answer: Dictionary) -> void:
	var open := _calls[id]
	_calls.erase(id)
	open.ended.emit(answer)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		SaveslotNative.close(_handle)
