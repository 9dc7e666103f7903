extends Control
## The game itself: walk onto the coin with the arrow keys. It saves itself as a registered node.

signal coin_taken

const CELLS := Vector2i(16, 9)
const CELL_PIXELS := 60

var coins := 0
var playtime := 0.0
var _hero := Vector2i(2, 4)
var _coin := Vector2i(5, 4)


func _ready() -> void:
	Saveslot.register_node(self, _export_state, _load_state)


func _export_state() -> Dictionary:
	return {hero = _hero, coin = _coin, coins = coins, playtime = playtime}


func _load_state(state: Dictionary) -> void:
	_hero = state.hero
	_coin = state.coin
	coins = state.coins
	playtime = state.playtime
	queue_redraw()


func _process(delta: float) -> void:
	playtime += delta


func _unhandled_key_input(event: InputEvent) -> void:
	var steps := {ui_left = Vector2i.LEFT, ui_right = Vector2i.RIGHT, ui_up = Vector2i.UP, ui_down = Vector2i.DOWN}
	for action: String in steps:
		if event.is_action_pressed(action, true):
			var step: Vector2i = steps[action]
			_walk(step)


func _walk(step: Vector2i) -> void:
	_hero = (_hero + step).clamp(Vector2i.ZERO, CELLS - Vector2i.ONE)
	if _hero == _coin:
		coins += 1
		_coin = Vector2i((_coin.x + 5) % CELLS.x, 1 + (_coin.y + coins) % (CELLS.y - 2))
		coin_taken.emit()
	queue_redraw()


## The field, with a pixel for each cell.
func picture() -> Image:
	var image := Image.create_empty(CELLS.x, CELLS.y, false, Image.FORMAT_RGB8)
	image.fill(Color.from_hsv(0.33 + coins * 0.07, 0.45, 0.35))
	image.set_pixelv(_coin, Color.GOLD)
	image.set_pixelv(_hero, Color.WHITE)
	image.resize(CELLS.x * 8, CELLS.y * 8, Image.INTERPOLATE_NEAREST)
	return image


func _draw() -> void:
	draw_rect(Rect2(Vector2.ZERO, CELLS * CELL_PIXELS), picture().get_pixel(0, 0))
	draw_circle((Vector2(_coin) + Vector2.ONE / 2) * CELL_PIXELS, 16, Color.GOLD)
	draw_rect(Rect2(_hero * CELL_PIXELS, Vector2i.ONE * CELL_PIXELS).grow(-10), Color.WHITE)
	draw_string(get_theme_default_font(), Vector2(12, 28), "Coins: %d    Arrows to walk, Esc for the menu" % coins)
