---@param settings table
function love.conf(settings)
  settings.identity = "saveslot-steps"
  settings.window.title = "Steps"
  settings.window.width, settings.window.height = 480, 160
  settings.modules.audio = false
end
