extends Node
## A game's saves and progress on this device, kept in step with a saveslot server in the background.
##
## This is the autoload [code]Saveslot[/code], which opens with the project's settings. It works
## offline from the first launch. Only the methods that are awaited use the network.
## [codeblock]
## await Saveslot.refresh()
## var save := Saveslot.load_data("quick")
## Saveslot.save_data("quick", {level = 3})
## [/codeblock]

signal synced(slot: String) ## The slot's latest save is on the server.
signal changed(slot: String) ## Another device changed the slot, or with no name, the progress. Nothing is reloaded for you.
signal conflict(slot: String) ## The slot's sides are here to choose from.
signal unlocked(achievement: String, title: String) ## This device earned it. The title is empty if it is not known.
signal connection_changed ## The device went online or offline, or must sign in: see [method get_state].
signal account_changed ## Another player's saves and progress are in use. Load again.
## Something to tell the player, or to log. The kind is "refused", "damaged", "disk_error", "denied" or "field_dropped".
signal trouble(kind: String, subject: String, detail: String)

enum Operation { ADD, SET, MAX, MIN } ## How a value changes a stat.
enum EntryState { ABSENT, NEW, SEEN } ## A journal's entry only moves forward through these.
## What becomes of a guest's saves and progress when the device signs in to an account.
enum GuestData {
	ASK, ## If there are any, refuse with the code "guest_has_data".
	MERGE, ## They join the account's.
	KEEP, ## They stay the guest's, and come back on signing out.
}

const Channel := preload("channel.gd")
const Nodes := preload("nodes.gd")
const Saves := preload("saves.gd")
const Settings := preload("settings.gd")
const QUIT_TIMEOUT_MS := 2000

## [code]func(save: SaveslotSave, from: int) -> void[/code]: turns a save of format [code]from[/code] into one
## of the next, by changing its [code]data[/code] or [code]bytes[/code]. It runs in memory, once for each step.
var upgrade: Callable

var _channel: Channel
var _saves: Saves
var _nodes := Nodes.new()


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS


func _enter_tree() -> void:
	open()


func _process(_delta: float) -> void:
	_channel.poll()


func _notification(what: int) -> void:
	if what in [NOTIFICATION_APPLICATION_PAUSED, NOTIFICATION_APPLICATION_FOCUS_OUT, NOTIFICATION_WM_CLOSE_REQUEST]:
		_channel.send("persist")
	elif what == NOTIFICATION_EXIT_TREE:
		var state := get_state()
		if state.online or state.pending_saves + state.pending_updates > 0:
			_channel.flush_now(QUIT_TIMEOUT_MS)


## Opens the store again, with options in place of the project's settings: those, and
## [code]platform_user[/code], [code]device[/code], [code]build[/code], [code]refresh_interval_ms[/code] and [code]ca_file[/code].
func open(options: Dictionary = {}) -> SaveslotResult:
	var all := Settings.read().merged(options, true).merged({keep_old_formats = true})
	all.folder = ProjectSettings.globalize_path(str(all.folder))
	var earlier := _channel
	var format: int = all.format
	_channel = Channel.new()
	_channel.happened.connect(_on_event)
	_saves = Saves.new(_channel, format)
	_nodes.restore({})
	var reply := _channel.ask("open", all)
	if earlier:
		earlier.close()
	return _checked(reply)


#region Saves

## Saves a Dictionary, with Godot's own types intact, except objects. It is on disk when this returns.
## If another device's save has arrived since the slot was loaded, both are kept, as a conflict.
func save_data(slot: String, data: Dictionary, options: SaveslotOptions = null) -> SaveslotResult:
	if OS.is_debug_build() and Saves.holds_object(data):
		push_error("saveslot: an object in slot \"%s\" is not saved. Save its fields instead." % slot)
	return save_bytes(slot, var_to_bytes(data), options)


## The same, with the game's own bytes.
func save_bytes(slot: String, bytes: PackedByteArray, options: SaveslotOptions = null) -> SaveslotResult:
	return _checked(_saves.write(slot, bytes, options))


## Loads and upgrades what [method save_data] saved. It never builds an object.
func load_data(slot: String) -> SaveslotSave:
	return _saves.upgraded(Saves.decoded(_saves.read("load", {slot = slot})), upgrade)


## Loads and upgrades the slot's bytes.
func load_bytes(slot: String) -> SaveslotSave:
	return _saves.upgraded(_saves.read("load", {slot = slot}), upgrade)


## The files of any copy, such as a side of a conflict, as they were saved. The game does not continue from it.
func peek(info: SaveslotInfo) -> SaveslotSave:
	return _saves.read("peek", {id = info.id})


## The same, decoded and upgraded as by [method load_data]: for merging the sides of a conflict.
func peek_data(info: SaveslotInfo) -> SaveslotSave:
	return _saves.upgraded(Saves.decoded(peek(info)), upgrade)


## The slots, by name. Until the state says [code]refreshed[/code], the server may have more.
func list() -> SaveslotInfos:
	return SaveslotInfos.new(_channel.ask("list"))


## Deletes the save that the game last saw in the slot. One that has arrived since survives.
func delete(slot: String) -> SaveslotResult:
	return SaveslotResult.new(_channel.ask("delete", {slot = slot}))


## The sides of the slot's conflict: none if it has no conflict.
func get_sides(slot: String) -> SaveslotInfos:
	return SaveslotInfos.new(_channel.ask("sides", {slot = slot}))


## Settles a conflict for one side. Load again afterwards. CONFLICT means that the sides have changed.
func choose(side: SaveslotInfo) -> SaveslotResult:
	return SaveslotResult.new(_channel.ask("choose", {id = side.id}))


## Has [method save_nodes] keep what [param exporter] returns, and [method load_nodes] pass that to [param loader].
## A node that registers after the load gets its state at once. The key defaults to the node's path.
func register_node(node: Node, exporter: Callable, loader: Callable, key := "") -> void:
	_nodes.register(node, key if key else str(node.get_path()), exporter, loader)


## Saves each registered node, with the last state of those that have left the tree.
func save_nodes(slot: String, options: SaveslotOptions = null) -> SaveslotResult:
	return save_data(slot, _nodes.collect(), options)


## Loads what [method save_nodes] saved, and gives each registered node its part. One that has no part stays as it is,
## so to load in mid-game, change or reload the scene straight after this.
func load_nodes(slot: String) -> SaveslotSave:
	var save := load_data(slot)
	if not save.has_failed():
		_nodes.restore(save.data)
	return save


## For a new game: forgets every node and its state. Call it before changing the scene.
func forget_nodes() -> void:
	_nodes.forget()

#endregion
#region Progress

## Changes a stat. It is on disk within a second, and counts exactly once on the server.
func update_stat(stat: String, value: float, operation := Operation.ADD, scope := "") -> void:
	_tell("update_stat", {name = stat, value = value, operation = Operation.find_key(operation), scope = _given(scope)})


## What the server last said, with this device's changes on top. With no scope, the total.
func get_stat(stat: String, scope := "") -> float:
	return _channel.ask("stat", {name = stat, scope = _given(scope)}).get("value", 0.0)


## Unlocks an achievement. It is on disk when this returns.
func unlock(achievement: String) -> void:
	_tell("unlock", {name = achievement})


## Whether the player has the achievement.
func is_unlocked(achievement: String) -> bool:
	return _channel.ask("is_unlocked", {name = achievement}).get("value", false)


## Moves an entry of a journal, such as a bestiary, forward.
func note(journal: String, entry: String, state := EntryState.NEW) -> void:
	_tell("note", {journal = journal, entry = entry, state = EntryState.find_key(state)})


## How far an entry of a journal has come.
func get_entry(journal: String, entry: String) -> EntryState:
	return EntryState[str(_channel.ask("entry", {journal = journal, entry = entry}).get("value", "absent")).to_upper()]


## Changes a setting to text, a number, a bool or an Array of those; or with null, to the game's default.
## One for [param this_device] is never sent, and hides the synced one.
func set_setting(setting: String, value: Variant, this_device := false) -> void:
	_tell("set_setting", {name = setting, value = value, this_device = this_device})


## A setting, or [param fallback] if it has no value. A number comes back as a float.
func get_setting(setting: String, fallback: Variant = null) -> Variant:
	var value: Variant = _channel.ask("setting", {name = setting}).get("value")
	return fallback if value == null else value


## Await it. All of the game's achievements, with the player's progress.
func get_achievements() -> SaveslotAchievements:
	return SaveslotAchievements.new(await _channel.request("achievements"))


## Await it. A page of a leaderboard: by default, its top. The query may have [code]around_me[/code], [code]period[/code],
## [code]cursor[/code], [code]limit[/code], and [code]friends[/code], such as [code]{provider = "steam", subjects = ids}[/code].
func get_leaderboard(board: String, query: Dictionary = {}) -> SaveslotLeaderboard:
	return SaveslotLeaderboard.new(await _channel.request("leaderboard", query.merged({name = board})))

#endregion
#region Syncing

## Await it. Sends what waits, and fetches what changed. At launch, do this before loading.
func refresh(timeout_seconds := 3.0) -> SaveslotResult:
	return await _request("refresh", {timeout_ms = ceili(timeout_seconds * 1000)})


## Await it. OK means that nothing is left only on this device.
func flush(timeout_seconds := 3.0) -> SaveslotResult:
	return await _request("flush", {timeout_ms = ceili(timeout_seconds * 1000)})


## Await it. Fetches one slot ahead of all else, and waits for no other.
func fetch(slot: String, timeout_seconds := 30.0) -> SaveslotResult:
	return await _request("fetch", {slot = slot, timeout_ms = ceili(timeout_seconds * 1000)})


## Ends the calls that are being awaited, with CANCELLED: all, or those of one kind, such as "leaderboard".
func cancel(kind := "") -> void:
	_channel.cancel(kind)


## How syncing stands now.
func get_state() -> SaveslotState:
	var fields: Dictionary = _channel.ask("state").get("state", {})
	return SaveslotState.new(fields)


## The slot's transfer, or with no slot, any; or null.
func get_transfer(slot := "") -> SaveslotTransfer:
	var found: Variant = _channel.ask("transfer", {slot = _given(slot)}).get("transfer")
	var fields: Dictionary = found if found else {}
	return SaveslotTransfer.new(fields) if found else null


## Await it. The slot's versions on the server, newest first.
func get_history(slot: String) -> SaveslotInfos:
	return SaveslotInfos.new(await _channel.request("history", {slot = slot}))


## Await it. Makes a version from the history the slot's save. Load again afterwards.
func restore(slot: String, version: SaveslotInfo) -> SaveslotResult:
	return await _request("restore", {slot = slot, version = version.rev})


## Await it. The operator's templates. Each one's name is its [code]slot[/code].
func get_templates() -> SaveslotInfos:
	return SaveslotInfos.new(await _channel.request("templates"))


## Await it. Starts a playthrough in an empty slot from a template.
func start(slot: String, template: String, permadeath := false) -> SaveslotResult:
	return await _request("start", {slot = slot, template = template, permadeath = permadeath})

#endregion
#region Accounts

## Await it. The credentials are [code]{provider, ticket}[/code], [code]{pairing_code}[/code], [code]{token}[/code], or
## [code]{username, password}[/code] with any [code]recovery_code[/code]. With none, a player whom the server has lost starts afresh.
func sign_in(credentials: Dictionary, guest_data := GuestData.ASK) -> SaveslotResult:
	return await _change_account("sign_in", credentials.merged({guest_data = GuestData.find_key(guest_data)}))


## Await it. It works offline too. What is unsent waits for the player's return.
func sign_out() -> SaveslotResult:
	return await _change_account("sign_out")


## Await it. Erases the player for good, on the server and on this device, which becomes a new guest.
func erase_player() -> SaveslotResult:
	return await _change_account("erase")


## Await it. Gives the player a username and password.
func register(username: String, password: String) -> SaveslotRegistration:
	return SaveslotRegistration.new(await _channel.request("register", {username = username, password = password}))


## Await it. A code with which another device can sign in as this player.
func new_pairing_code() -> SaveslotPairing:
	return SaveslotPairing.new(await _channel.request("pairing_code"))


## Await it. The player's names, and how much they store.
func get_profile() -> SaveslotProfile:
	return SaveslotProfile.new(await _channel.request("profile"))


## Await it. Sets the player's name on leaderboards. An empty one clears it.
func set_display_name(display_name: String) -> SaveslotProfile:
	return SaveslotProfile.new(await _channel.request("set_display_name", {name = _given(display_name)}))


## Await it. The player's accounts with providers.
func get_identities() -> SaveslotIdentities:
	return SaveslotIdentities.new(await _channel.request("identities"))


## Await it. Lets the ticket's account sign in as this player.
func link(provider: String, ticket: String) -> SaveslotResult:
	return await _request("link", {provider = provider, ticket = ticket})


## Await it. Refused, with the code "last_way_in", if the player would have no other.
func unlink(provider: String) -> SaveslotResult:
	return await _request("unlink", {provider = provider})

#endregion


func _request(kind: String, arguments: Dictionary) -> SaveslotResult:
	return SaveslotResult.new(await _channel.request(kind, arguments))


func _change_account(kind: String, arguments: Dictionary = {}) -> SaveslotResult:
	var before := get_state().player_id
	var result := await _request(kind, arguments)
	# A guest who has never been online has no id, before or after.
	if result.ok and (before.is_empty() or get_state().player_id != before):
		account_changed.emit()
	return result


# A failure that a game must not miss is also an error in the editor and the log.
func _checked(reply: Dictionary) -> SaveslotResult:
	var result := SaveslotResult.new(reply)
	if not result.ok and result.status != SaveslotResult.Status.CONFLICT:
		push_error("saveslot: " + result.detail)
	return result


func _tell(kind: String, arguments: Dictionary) -> void:
	if not _channel.send(kind, arguments):
		_checked(_channel.reply())


func _given(text: String) -> Variant:
	if text.is_empty():
		return null
	return text


func _on_event(event: Dictionary) -> void:
	match event.get("event"):
		"synced":
			synced.emit(event.name)
		"changed":
			changed.emit(event.name)
		"conflict":
			conflict.emit(event.name)
		"unlocked":
			unlocked.emit(event.name, event.detail)
		"online", "offline", "sign_in_needed":
			connection_changed.emit()
		_:
			trouble.emit(event.get("event", ""), event.get("name", ""), event.detail)
