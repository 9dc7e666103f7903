extends Label
## Says whether the player's saves are on the server. Its tooltip has the cause of any trouble.

const INTERVAL_MS := 250

var _due_ms := 0


func _process(_delta: float) -> void:
	if Time.get_ticks_msec() < _due_ms or not is_visible_in_tree():
		return
	_due_ms = Time.get_ticks_msec() + INTERVAL_MS
	var state := Saveslot.get_state()
	tooltip_text = state.detail
	text = _describe(state, Saveslot.get_transfer())


func _describe(state: SaveslotState, transfer: SaveslotTransfer) -> String:
	var waits := state.pending_saves + state.pending_updates > 0
	if state.sign_in_needed:
		return "Sign in to sync"
	if not state.online:
		return "Saved on this device" if waits else "Offline" if state.code else "Connecting"
	if transfer and transfer.total_bytes > 0:
		var percent := 100.0 * transfer.done_bytes / transfer.total_bytes
		return tr("Uploading %d%%" if transfer.is_upload else "Downloading %d%%") % percent
	if waits:
		return "Saved on this device" if state.code else "Syncing"
	return "Saved on the server"
