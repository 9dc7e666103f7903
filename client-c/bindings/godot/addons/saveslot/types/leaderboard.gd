class_name SaveslotLeaderboard
extends SaveslotResult
## A page of a leaderboard.

var entries: Array[Entry] ## Best first.
var me: Entry ## The player's own row, or null.
var next_cursor: String ## Asks for the next page; empty on the last.


## A row.
class Entry:
	var rank: int ## From 1.
	var estimated: bool ## The rank is too far down to be exact.
	var id: String ## The player's.
	var display_name: String ## Their name, to show.
	var value: float ## Their score.

	func _init(fields: Dictionary) -> void:
		SaveslotResult.fill(self, fields)
		var player: Dictionary = fields.player
		SaveslotResult.fill(self, player)


func _read(body: Dictionary) -> void:
	fill(self, {next_cursor = body.next_cursor})
	for fields: Dictionary in body.entries:
		entries.append(Entry.new(fields))
	if body.me != null:
		var mine: Dictionary = body.me
		me = Entry.new(mine)
