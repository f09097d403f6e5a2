-- Runs the script in arg[1] with no library but base and table, as Argo CD does, and prints its result as JSON.
-- Standard input is a Lua expression for the script's globals.
local gsub, format, byte = string.gsub, string.format, string.byte

local function quote(text)
  return '"' .. gsub(text, '[%c"\\]', function(char) return format("\\u%04x", byte(char)) end) .. '"'
end

local function encode(value)
  if type(value) == "string" then return quote(value) end
  if type(value) == "number" then return format("%.17g", value) end
  if type(value) ~= "table" then return tostring(value) end
  local items = {}
  if type((next(value))) == "string" then
    for key, item in pairs(value) do items[#items + 1] = quote(key) .. ":" .. encode(item) end
    return "{" .. table.concat(items, ",") .. "}"
  end
  for _, item in ipairs(value) do items[#items + 1] = encode(item) end
  return "[" .. table.concat(items, ",") .. "]"
end

assert(_VERSION == "Lua 5.1", "Argo CD speaks Lua 5.1, and this is " .. _VERSION)
local globals = assert(loadstring("return " .. io.read("*a")))()
for name in string.gmatch("assert error ipairs next pairs pcall select table tonumber tostring type unpack", "%w+") do
  globals[name] = _G[name]
end
local script = setfenv(assert(loadfile(arg[1])), globals)
-- A method call such as text:sub() would otherwise still reach the string library.
getmetatable("").__index = nil
local ok, result = pcall(script)
io.write(encode(ok and { result = result } or { error = result }))
