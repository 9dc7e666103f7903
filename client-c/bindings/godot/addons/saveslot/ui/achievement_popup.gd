extends PanelContainer
## Shows each achievement that this device earns, one after another.

@export var seconds := 4.0 ## How long each one stays.

var _titles: Array[String] = []

@onready var _title: Label = %Title


func _ready() -> void:
	Saveslot.unlocked.connect(_on_unlocked)


func _on_unlocked(achievement: String, title: String) -> void:
	_titles.append(title if title else achievement.capitalize())
	if not visible:
		_show_next()


func _show_next() -> void:
	visible = not _titles.is_empty()
	if not visible:
		return
	_title.text = _titles.pop_front()
	modulate.a = 0
	var tween := create_tween().set_ignore_time_scale()
	tween.tween_property(self, "modulate:a", 1.0, 0.2)
	tween.tween_property(self, "modulate:a", 0.0, 0.4).set_delay(seconds)
	tween.tween_callback(_show_next)
