class_name SaveslotAchievements
extends SaveslotResult
## All of the game's achievements, with the player's progress.

var items: Array[Item] ## Empty after a failure.


## An achievement.
class Item:
	var id: String ## What the game calls it.
	var name: String ## Its title; empty while it is hidden.
	var description: String ## Empty while it is hidden.
	var hidden: bool ## It is a secret until it is unlocked.
	var unlocked_at: String ## In UTC; empty while it is locked.
	var value: float ## The 640 of "640 of 1000".
	var target: float ## The 1000; or 0 if there is nothing to count.
	var rarity: float ## The share of players who have it.

	func _init(fields: Dictionary) -> void:
		SaveslotResult.fill(self, fields)
		if fields.get("progress") != null:
			var progress: Dictionary = fields.progress
			SaveslotResult.fill(self, progress)


func _read(body: Dictionary) -> void:
	for fields: Dictionary in body.achievements:
		items.append(Item.new(fields))
