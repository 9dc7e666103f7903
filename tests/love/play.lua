-- Appended to the example's main.lua: presses Space once it may, and quits at the text in UNTIL.
-- luacheck: globals love.graphics.print
local print_text, presses = love.graphics.print, tonumber(os.getenv("PRESSES"))
local screen, before = {}, nil

function love.graphics.print(text, x, y, ...)
  print_text(text, x, y, ...)
  screen[y] = text
  if text == "Press Space." then
    for _ = 1, presses do love.event.push("keypressed", "space") end
    presses, before = 0, screen[20]
  end
  if text == os.getenv("UNTIL") and presses == 0 and screen[20] ~= before then
    print(screen[20])
    love.event.quit()
  end
end

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message))
  os.exit(1)
end

local store = assert(require("saveslot").open({ folder = os.getenv("SPARE_FOLDER") }))
local text = 'a "b" \\ \n\1 é 🙂'
local meta = { text = text, list = { 1, -2.5, { empty = {} } }, no = false }
assert(store:call("save", { slot = "a", meta = meta }, "\0\255").status == "ok")
local save = store:call("load", { slot = "a" })
meta = save.info.meta
assert(save.data == "\0\255" and meta.text == text and meta.list[2] == -2.5 and meta.no == false)
assert(next(meta.list[3].empty) == nil and save.info.rev == nil)
store:close()
