class_name SaveslotResult
extends RefCounted
## How a call ended.

enum Status {
	OK, ## It worked.
	NO_SAVE, ## The server says that the slot holds no save, or the game deleted it.
	NOT_SYNCED, ## There is no save here, and whether the server has one is not known yet.
	CONFLICT, ## A new game met a save, or a conflict's sides have changed. Ask the player.
	REFUSED, ## The server would refuse the same call again. [member code] says why.
	SIGN_IN_NEEDED, ## Everything waits on this device until the player signs in.
	RETRY_LATER, ## The server is busy, full or failing.
	OFFLINE, ## The server is out of reach. Nothing is lost, and syncing goes on.
	BAD_REPLY, ## The answer was not the server's.
	TIMED_OUT, ## The time ran out. Syncing goes on.
	CANCELLED, ## The call was cancelled.
	INVALID, ## An argument is wrong.
	FILE_ERROR, ## This device's disk could not be read or written.
	NO_MEMORY, ## Memory ran out.
	DAMAGED, ## The save fails its checks, and no sound copy is within reach.
	INCOMPATIBLE, ## The save is of a format that this build can't read. It is unchanged.
	IN_USE, ## Another copy of the game has the store open.
}

var status: Status ## How it ended.
var code: String ## The cause, for programs, such as [code]"guest_has_data"[/code].
var detail: String ## The cause, as a sentence.
var ok: bool: ## Whether it worked.
	get:
		return status == Status.OK


func _init(reply: Dictionary) -> void:
	status = Status[str(reply.status).to_upper()]
	code = reply.get("code", "ok")
	detail = reply.get("detail", "")
	if ok:
		var body: Dictionary = reply.get("result", reply)
		_read(body)


func _read(_body: Dictionary) -> void:
	pass


func _to_string() -> String:
	return "OK" if ok else "%s: %s" % [Status.find_key(status), detail]


## Sets each of an object's variables that [param fields] has a value for.
static func fill(object: Object, fields: Dictionary) -> void:
	for key: String in fields:
		if fields[key] != null and key in object:
			object.set(key, type_convert(fields[key], typeof(object.get(key))))
