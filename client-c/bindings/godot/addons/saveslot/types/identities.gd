class_name SaveslotIdentities
extends SaveslotResult
## The player's accounts with providers.

var subjects: Dictionary[String, String] ## Each provider's id for the player, by the provider's name.


func _read(body: Dictionary) -> void:
	for identity: Dictionary in body.identities:
		subjects[identity.provider] = identity.subject
