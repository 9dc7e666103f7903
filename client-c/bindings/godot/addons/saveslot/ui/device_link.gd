extends PanelContainer
## Links two devices: one shows a code, and the other enters it. What both have played is kept.

signal linked ## This device has joined the other's account. Load again.

@onready var _show: Button = %Show
@onready var _code: Label = %Code
@onready var _entry: LineEdit = %Entry
@onready var _link_button: Button = %Link
@onready var _message: Label = %Message


func _ready() -> void:
	_entry.text_submitted.connect(_link.unbind(1))


func _show_code() -> void:
	_set_busy(true)
	var pairing := await Saveslot.new_pairing_code()
	_set_busy(false)
	_code.text = pairing.pairing_code
	_code.visible = pairing.ok
	_message.text = "Enter this code on your other device soon. It works once." if pairing.ok else _explain(pairing)


func _link() -> void:
	if _link_button.disabled or _entry.text.strip_edges().is_empty():
		return
	_set_busy(true)
	var result := await Saveslot.sign_in({pairing_code = _entry.text}, Saveslot.GuestData.MERGE)
	if result.ok:
		await Saveslot.refresh()
		_entry.clear()
		linked.emit()
	_set_busy(false)
	_message.text = "Linked. Your saves now follow you." if result.ok else _explain(result)


func _set_busy(is_busy: bool) -> void:
	_show.disabled = is_busy
	_link_button.disabled = is_busy
	_message.text = "One moment."


func _explain(result: SaveslotResult) -> String:
	if result.status in [SaveslotResult.Status.OFFLINE, SaveslotResult.Status.TIMED_OUT]:
		return "The server can't be reached. Try again when you are online."
	return "That code is wrong, used or too old." if result.code == "invalid_pairing_code" else result.detail
