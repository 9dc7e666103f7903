extends ScrollContainer
## The player's saves, with their covers. It keeps itself up to date while it is visible.

signal picked(info: SaveslotInfo) ## The player pressed a save's button. Loading it is the game's job.

const Card := preload("save_card.gd")

@export var action := "Load" ## The text of each save's button.
@export var card_scene: PackedScene = preload("save_card.tscn") ## A copy of this scene may take its place.

var _is_stale := true

@onready var _message: Label = %Message
@onready var _cards: VBoxContainer = %Cards


func _ready() -> void:
	for of_slot: Signal in [Saveslot.synced, Saveslot.changed, Saveslot.conflict]:
		of_slot.connect(update.unbind(1))
	for of_all: Signal in [Saveslot.connection_changed, Saveslot.account_changed, visibility_changed]:
		of_all.connect(update)


## Lists the saves again, in the next frame in which the list is visible.
func update() -> void:
	_is_stale = true


func _process(_delta: float) -> void:
	if not _is_stale or not is_visible_in_tree():
		return
	_is_stale = false
	var saves := Saveslot.list()
	var empty := "No saves yet." if Saveslot.get_state().refreshed else "No saves on this device yet."
	_message.text = saves.detail if not saves.ok else empty
	_message.visible = saves.items.is_empty()
	# Cards are used again, so that the one with the focus keeps it.
	for spare: Node in _cards.get_children().slice(saves.items.size()):
		spare.free()
	for index in saves.items.size():
		if index == _cards.get_child_count():
			_cards.add_child(card_scene.instantiate())
		_fill(_cards.get_child(index) as Card, saves.items[index])


func _fill(card: Card, info: SaveslotInfo) -> void:
	var notes := PackedStringArray()
	if info.id == 0 or info.outdated:
		notes.append(tr("Downloading"))
	elif info.conflict:
		notes.append(tr("Differs between devices"))
	elif not info.rev:
		notes.append(tr("Only on this device"))
	card.show_save(info, action, notes)
	card.button.disabled = info.id == 0
	for connection: Dictionary in card.pressed.get_connections():
		var earlier: Callable = connection.callable
		card.pressed.disconnect(earlier)
	card.pressed.connect(picked.emit.bind(info))
