class_name SaveslotInfos
extends SaveslotResult
## A list of saves, of versions or of templates.

var items: Array[SaveslotInfo] ## Empty after a failure.


func _read(body: Dictionary) -> void:
	for key: String in ["slots", "sides", "versions", "templates"]:
		for fields: Dictionary in body.get(key, []):
			items.append(SaveslotInfo.new(fields))
