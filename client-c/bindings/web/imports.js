// For Emscripten's linker: the functions that host.c declares. src/engine.js supplies Module.host.
/* global addToLibrary, Asyncify, Module */
addToLibrary({
  web_fetch__async: true,
  web_fetch: (...request) => Asyncify.handleAsync(() => Module["host"].fetch(...request)),
  web_sleep__async: true,
  web_sleep: (ms) => Asyncify.handleAsync(() => Module["host"].sleep(ms)),
  web_flush: (descriptor) => Module["host"].flush(descriptor),
});
