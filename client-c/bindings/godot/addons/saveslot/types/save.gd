class_name SaveslotSave
extends SaveslotResult
## A loaded save, or the reason that there is none.

var data: Dictionary ## From [code]load_data()[/code]. Empty if there is no save.
var bytes: PackedByteArray ## Of the file "save", or of the only file.
var files: Dictionary[String, PackedByteArray] ## Every file, by its path.
var info: SaveslotInfo ## Null if there is no save.
var recovery: String ## "intact"; or for a damaged save, its stand-in: "from_server" or "from_previous".


## Whether it failed, as opposed to finding no save or not knowing of one yet. Start no new game then.
func has_failed() -> bool:
	return status not in [Status.OK, Status.NO_SAVE, Status.NOT_SYNCED]


## The image in the file "cover.png", or null.
func get_cover() -> Texture2D:
	var image := Image.new()
	if not files.has("cover.png") or image.load_png_from_buffer(files["cover.png"]) != OK:
		return null
	return ImageTexture.create_from_image(image)


func _read(body: Dictionary) -> void:
	var fields: Dictionary = body.info
	info = SaveslotInfo.new(fields)
	recovery = body.get("recovery", "")
