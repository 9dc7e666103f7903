extends PanelContainer
## Appears when two devices have both played a slot, and asks which save to keep playing.
##
## No save's button has the focus, or works in the first moment, so a key or a click that was meant
## for the game chooses nothing.

signal settled(slot: String) ## The player has chosen. Load the slot again.

const Card := preload("save_card.gd")
const GUARD_SECONDS := 0.7

@export var appears_by_itself := true ## If not, call [method ask], as from a menu.
@export var card_scene: PackedScene = preload("save_card.tscn") ## A copy of this scene may take its place.

var _slot := ""
var _waiting: Array[String] = []

@onready var _message: Label = %Message
@onready var _cards: VBoxContainer = %Cards
@onready var _later: Button = %Later


func _ready() -> void:
	Saveslot.conflict.connect(_on_conflict)
	Saveslot.changed.connect(_on_changed)
	# The signal comes once, and perhaps before this scene did.
	for info in Saveslot.list().items:
		if info.conflict:
			_on_conflict.call_deferred(info.slot)


## Asks about the slot, after any question that is open. It does nothing if there is no conflict.
func ask(slot: String) -> void:
	if _slot.is_empty() or slot == _slot:
		_show(slot)
	elif slot not in _waiting:
		_waiting.append(slot)


func _on_conflict(slot: String) -> void:
	if appears_by_itself or slot == _slot:
		ask(slot)


func _on_changed(slot: String) -> void:
	if slot and slot == _slot:
		_show(slot)


func _show_next() -> void:
	_slot = ""
	hide()
	if _waiting:
		var next: String = _waiting.pop_front()
		_show(next)


func _show(slot: String) -> void:
	var sides := Saveslot.get_sides(slot).items
	if sides.is_empty():
		_show_next()
		return
	_slot = slot
	_message.text = "The other stays in this save's history."
	for card in _cards.get_children():
		_cards.remove_child(card)
		card.queue_free()
	for side in sides:
		if not side.ancestor:
			_add_card(side)
	show()
	_later.grab_focus()


func _add_card(side: SaveslotInfo) -> void:
	var card: Card = card_scene.instantiate()
	_cards.add_child(card)
	var place := tr("This device") if side.mine else side.device if side.device else tr("Another device")
	card.show_save(side, "Keep this", [place])
	card.pressed.connect(_choose.bind(side))
	card.button.disabled = true
	card.create_tween().set_ignore_time_scale().tween_callback(card.button.set_disabled.bind(false)).set_delay(GUARD_SECONDS)


func _choose(side: SaveslotInfo) -> void:
	var result := Saveslot.choose(side)
	if result.ok:
		settled.emit(side.slot)
		_show_next()
	else:
		_show(side.slot)
		_message.text = result.detail
