extends RefCounted
## The nodes that save themselves. The state of one that is not in the tree is kept until it returns.


class Entry:
	var node: Node
	var key: String
	var exporter: Callable
	var loader: Callable
	var loads := -1 ## How many loads there had been when it was last given its state.
	var loaded_in_frame := -1
	var after_load: PackedByteArray
	var playthrough: int


var _states := {}
var _present: Dictionary[String, Entry] = {}
var _loads := 0
var _playthrough := 0


func register(node: Node, key: String, exporter: Callable, loader: Callable) -> void:
	var entry := Entry.new()
	entry.node = node
	entry.key = key
	entry.exporter = exporter
	entry.loader = loader
	entry.playthrough = _playthrough
	_enter(entry)


func collect() -> Dictionary:
	for entry: Entry in _present.values():
		if _is_present(entry):
			_states[entry.key] = entry.exporter.call()
	return _states


func restore(states: Dictionary) -> void:
	_states = states.duplicate(true)
	_loads += 1
	for entry: Entry in _present.values():
		if _is_present(entry):
			_catch_up(entry)
		if _is_present(entry):
			entry.loaded_in_frame = Engine.get_process_frames()
			entry.after_load = var_to_bytes(entry.exporter.call())


func forget() -> void:
	_states = {}
	_present.clear()
	_playthrough += 1


func _is_present(entry: Entry) -> bool:
	return _present.get(entry.key) == entry and is_instance_valid(entry.node)


func _catch_up(entry: Entry) -> void:
	var is_behind := entry.loads != _loads
	entry.loads = _loads
	if is_behind and _states.has(entry.key):
		entry.loader.call(_states[entry.key])


# Each connection is a lambda, since Godot takes two bindings of one method for the same.
func _enter(entry: Entry) -> void:
	_present[entry.key] = entry
	entry.node.tree_exiting.connect(func() -> void: _leave(entry), CONNECT_ONE_SHOT)
	_catch_up(entry)


func _leave(entry: Entry) -> void:
	if not _is_present(entry):
		return
	var state: Variant = entry.exporter.call()
	# A scene that is changed along with a load belongs to the save that was played before it.
	if entry.loaded_in_frame != Engine.get_process_frames() or var_to_bytes(state) != entry.after_load:
		_states[entry.key] = state
	_present.erase(entry.key)
	entry.node.tree_entered.connect(func() -> void: _return(entry), CONNECT_ONE_SHOT)


# As after reparent(), which does not run _ready() again.
func _return(entry: Entry) -> void:
	if entry.playthrough == _playthrough and not _present.has(entry.key):
		_enter(entry)
