extends RefCounted
## The nodes that save themselves. The state of one that is not in the tree is kept until it returns.

var _states := {}
var _exporters: Dictionary[String, Callable] = {}
var _loaders: Dictionary[String, Callable] = {}


func register(node: Node, key: String, exporter: Callable, loader: Callable) -> void:
	_exporters[key] = exporter
	_loaders[key] = loader
	node.tree_exiting.connect(_retire.bind(key, exporter), CONNECT_ONE_SHOT)
	if _states.has(key):
		loader.call(_states[key])


func collect() -> Dictionary:
	for key in _exporters:
		_states[key] = _exporters[key].call()
	return _states


func restore(states: Dictionary) -> void:
	_states = states.duplicate(true)
	for key: String in _loaders.keys():
		if _states.has(key) and _loaders.has(key):
			_loaders[key].call(_states[key])


func forget() -> void:
	_states = {}
	_exporters.clear()
	_loaders.clear()


func _retire(key: String, exporter: Callable) -> void:
	if _exporters.get(key) == exporter:
		_states[key] = exporter.call()
		_exporters.erase(key)
		_loaders.erase(key)
