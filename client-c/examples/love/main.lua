-- Space takes a step, and each step is saved. `love . URL FOLDER` names the server and the store.
local saveslot = require("saveslot")

local store ---@type Store
local steps ---@type integer? nil until the save has been looked for
local sides ---@type table? of a conflict, while the player is being asked
local note = "Looking for your save..."

local function load()
  local save = store:call("load", { slot = "walk" })
  -- With "not_synced" the server is out of reach. A new game is still safe: both would be kept.
  local is_new = save.status == "no_save" or save.status == "not_synced"
  steps = is_new and 0 or tonumber(save.data or "")
  note = steps and "Press Space." or save.detail or "This save is not a number of steps."
end

---@param event table
local function on_event(event)
  if event.event == "synced" then
    note = "Saved on the server."
  elseif event.event == "changed" and event.name == "walk" then
    load()
  elseif event.event == "conflict" then
    sides = store:call("sides", { slot = "walk" }).sides
    sides = sides and sides[2] and sides
  end
end

---@param arguments string[]
function love.load(arguments)
  love.filesystem.createDirectory("store")
  store = assert(saveslot.open({
    server = arguments[1] or "http://127.0.0.1:8080",
    folder = arguments[2] or love.filesystem.getSaveDirectory() .. "/store",
  }))
  store:begin("refresh", { timeout_ms = 3000 }, load)
end

function love.update()
  store:poll(on_event)
end

---@param key string
function love.keypressed(key)
  local side = sides and (key == "1" or key == "2") and sides[tonumber(key)]
  if side then
    store:call("choose", { id = side.id })
    sides = nil
    load()
  elseif key == "space" and steps then
    steps = steps + 1
    local saved = store:call("save", { slot = "walk", label = steps .. " steps" }, tostring(steps))
    note = saved.status == "ok" and "Saved here." or saved.detail
  end
end

function love.draw()
  love.graphics.print(("Steps: %s"):format(steps or "?"), 20, 20, 0, 2)
  love.graphics.print(note, 20, 70)
  if sides then
    local question = "Two saves. Press 1 for this device's (%s), or 2 for the other (%s)."
    love.graphics.print(question:format(sides[1].label, sides[2].label), 20, 100)
  end
end

-- What has not reached the server yet goes at the next launch.
function love.quit()
  store:close()
end
