extends HBoxContainer
## One save, with its cover and a button: a row of the save list, or a side of a conflict.

signal pressed

@onready var button: Button = %Action
@onready var _cover: TextureRect = %Cover
@onready var _title: Label = %Title
@onready var _facts: Label = %Facts


## Call it once the card is in the tree.
func show_save(info: SaveslotInfo, action: String, notes: PackedStringArray) -> void:
	_cover.texture = Saveslot.peek(info).get_cover()
	_title.text = tr("Deleted") if info.deleted else info.label if info.label else info.slot
	button.text = action
	var facts := notes.duplicate()
	if info.played_at or info.saved_at:
		facts.append(_local_time(info.played_at if info.played_at else info.saved_at))
	if info.playtime >= 60:
		facts.append(tr("%d h %02d min played") % [info.playtime / 3600, fmod(info.playtime, 3600) / 60])
	_facts.text = " · ".join(facts)


func _local_time(utc: String) -> String:
	var bias_minutes: int = Time.get_time_zone_from_system().bias
	var seconds := Time.get_unix_time_from_datetime_string(utc.left(19)) + bias_minutes * 60
	return Time.get_datetime_string_from_unix_time(seconds, true).left(16)


func _on_pressed() -> void:
	pressed.emit()
