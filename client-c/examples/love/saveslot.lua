-- saveslot for LuaJIT, on saveslot_flat.h. docs/flat.md lists the calls, and their replies.
local ffi = require("ffi")

ffi.cdef([[
int32_t saveslot_flat_version(void);
int32_t saveslot_flat_new(void);
void saveslot_flat_close(int32_t);
int32_t saveslot_flat_call(int32_t, const char *, const char *, uint32_t, const void *, uint32_t);
int32_t saveslot_flat_begin(int32_t, const char *, const char *, uint32_t);
void saveslot_flat_cancel(int32_t, int32_t);
int32_t saveslot_flat_poll(int32_t);
const char *saveslot_flat_reply(int32_t);
const void *saveslot_flat_file(int32_t, uint32_t);
]])
local C = ffi.load("saveslot")
assert(C.saveslot_flat_version() == 1, "saveslot.lua needs another version of the library")

---@param value any A table with items at 1, 2... is a list, and any other is an object
---@return string
local function encode(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
  elseif type(value) == "number" then
    return ("%.17g"):format(value)
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts, is_list = {}, #value > 0
  for key, item in (is_list and ipairs or pairs)(value) do
    parts[#parts + 1] = (is_list and "" or encode(tostring(key)) .. ":") .. encode(item)
  end
  return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local escapes = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }
local words = { ["true"] = true, ["false"] = false }

--- Reads the library's own JSON, which has no spaces, and escapes nothing outside ASCII.
---@param text string
---@param at integer
---@return any value, integer next
local function decode(text, at)
  local first = text:sub(at, at)
  if first == '"' then
    local parts = {}
    while true do
      local plain, stop, after = text:match('^([^"\\]*)(.)()', at + 1)
      parts[#parts + 1] = plain
      if stop == '"' then return table.concat(parts), after end
      local letter, code = text:sub(after, after), text:match("^u(%x%x%x%x)", after)
      parts[#parts + 1] = code and string.char(tonumber(code, 16)) or escapes[letter] or letter
      at = after + (code and 4 or 0)
    end
  elseif first == "{" or first == "[" then
    local items, count = {}, 0
    if text:match("^.[%]}]", at) then return items, at + 2 end
    repeat
      count = count + 1
      local key = count
      if first == "{" then key, at = decode(text, at + 1) end
      items[key], at = decode(text, at + 1)
    until text:sub(at, at) ~= ","
    return items, at + 1
  end
  local word, after = text:match("^([^,%]}]+)()", at)
  return tonumber(word) or words[word], after
end

---@class Store
---@field handle integer
---@field callbacks table<integer, fun(reply: table)>
local Store = {}
Store.__index = Store

---@return table
function Store:reply()
  return (decode(ffi.string(C.saveslot_flat_reply(self.handle)), 1))
end

--- A call that needs no network. Check the reply's `status`. A loaded save is in its `data`.
---@param name string
---@param arguments table?
---@param bytes string?
---@return table
function Store:call(name, arguments, bytes)
  local json = encode(arguments or {})
  C.saveslot_flat_call(self.handle, name, json, #json, bytes, bytes and #bytes or 0)
  local reply = self:reply()
  for i, file in ipairs(reply.files or {}) do
    file.data = ffi.string(C.saveslot_flat_file(self.handle, i - 1), file.size)
    if reply.main_file == i - 1 then reply.data = file.data end
  end
  return reply
end

--- Starts a network call, whose reply goes to `callback` once. Returns its id, for `cancel`.
---@param name string
---@param arguments table?
---@param callback fun(reply: table)
---@return integer
function Store:begin(name, arguments, callback)
  local json = encode(arguments or {})
  local id = C.saveslot_flat_begin(self.handle, name, json, #json)
  if id == 0 then callback(self:reply()) else self.callbacks[id] = callback end
  return id
end

---@param id integer
function Store:cancel(id) C.saveslot_flat_cancel(self.handle, id) end

--- Once a frame: runs the callbacks of calls that have ended, and gives the other events.
---@param on_event fun(event: table)
function Store:poll(on_event)
  while C.saveslot_flat_poll(self.handle) ~= 0 do
    local event = self:reply()
    local callback = self.callbacks[event.call] or on_event
    self.callbacks[event.call or 0] = nil
    callback(event)
  end
end

function Store:close() C.saveslot_flat_close(self.handle) end

--- The store, or nil and the reason.
---@param options table
---@return Store?, string?
local function open(options)
  local store = setmetatable({ handle = C.saveslot_flat_new(), callbacks = {} }, Store)
  local reply = store:call("open", options)
  if reply.status == "ok" then return store end
  store:close()
  return nil, reply.detail
end

return { open = open }
