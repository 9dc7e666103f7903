@tool
extends EditorPlugin
## Adds the [code]Saveslot[/code] autoload, and its project settings.

const Settings := preload("settings.gd")


func _enable_plugin() -> void:
	add_autoload_singleton("Saveslot", "res://addons/saveslot/saveslot.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("Saveslot")


func _enter_tree() -> void:
	for option: String in Settings.DEFAULTS:
		var setting := Settings.PREFIX + option
		var default: Variant = Settings.DEFAULTS[option]
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, default)
		ProjectSettings.set_initial_value(setting, default)
		ProjectSettings.set_as_basic(setting, true)
		var info := {name = setting, type = typeof(default)}
		if option == "on_conflict":
			info.merge({hint = PROPERTY_HINT_ENUM, hint_string = "keep_both,overwrite,playtime,progress"})
		ProjectSettings.add_property_info(info)
