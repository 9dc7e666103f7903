extends Control
## A menu and a game, with each of the add-on's scenes. `-- FOLDER` on the command line makes a second device.

const Field := preload("field.gd")

var _slot := ""
var _field: Field

@onready var _menu: Control = %Menu
@onready var _world: Control = %World
@onready var _message: Label = %Message


func _ready() -> void:
	for folder in OS.get_cmdline_user_args():
		Saveslot.open({folder = folder, device = folder.get_file()})
	await Saveslot.refresh()


func _unhandled_key_input(event: InputEvent) -> void:
	if _field and event.is_action_pressed("ui_cancel"):
		_save()
		_leave()


func _on_new_game() -> void:
	_enter("game %d" % Time.get_unix_time_from_system())
	_save()


func _on_save_picked(info: SaveslotInfo) -> void:
	_play(info.slot)


func _on_conflict_settled(slot: String) -> void:
	if _field and slot == _slot:
		_play(slot)


func _play(slot: String) -> void:
	_enter(slot)
	var save := Saveslot.load_nodes(slot)
	if not save.ok:
		_leave()
		_message.text = save.detail


func _enter(slot: String) -> void:
	_leave()
	_slot = slot
	_field = Field.new()
	_field.name = "Field"
	_field.coin_taken.connect(_on_coin_taken)
	_world.add_child(_field)
	_menu.hide()


func _leave() -> void:
	Saveslot.forget_nodes()
	if _field:
		_world.remove_child(_field)
		_field.queue_free()
	_field = null
	_menu.show()


func _on_coin_taken() -> void:
	Saveslot.update_stat("coins", 1)
	_save()


func _save() -> void:
	var options := SaveslotOptions.new()
	options.label = "%d coins" % _field.coins
	options.playtime = _field.playtime
	options.cover = _field.picture()
	options.queued = true
	_message.text = Saveslot.save_nodes(_slot, options).detail
