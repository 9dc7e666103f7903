extends RefCounted
## The project settings, which are the store's options of the same names.

const PREFIX := "saveslot/config/"
const DEFAULTS := {
	server = "http://127.0.0.1:8080",
	game = "default",
	folder = "user://saveslot",
	format = 0,
	on_conflict = "keep_both",
	allow_plain_http = false,
	seal_key = "",
	seal_existing = false,
}


static func read() -> Dictionary:
	var options := {device = OS.get_name(), build = ProjectSettings.get_setting("application/config/version", "")}
	for option: String in DEFAULTS:
		var setting := PREFIX + option
		var is_set := ProjectSettings.has_setting(setting)
		options[option] = ProjectSettings.get_setting_with_override(setting) if is_set else DEFAULTS[option]
	if not options.seal_key:
		options.erase("seal_key")
	return options
