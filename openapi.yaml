openapi: 3.1.0
info:
  title: saveslot
  version: 0.2.0
  summary: A self-hosted save server for games
  license: {name: MIT, identifier: MIT}
  description: |
    Sign a player in, then save to and load from named slots. A slot is a line of immutable
    versions, and a version is a set of files.

    - **Tokens.** Send `Authorization: Bearer TOKEN`. A player's token names the game and the player.
      An admin token with `Save-Player: ID` acts as that player.
    - **Errors** are RFC 9457 problems with a stable `code`. Each response names its codes.
    - **JSON bodies** are read whatever their `Content-Type`, with or without a UTF-8 BOM. `3.0` is 3.
      An unknown field or query parameter is a 400 that names it.
    - **Replies** may gain fields, so ignore those that you don't know.
    - **Times** are RFC 3339 UTC from the database's clock. No device's clock decides anything.
    - **Lists** take `limit` and `cursor`, and return `next_cursor`, which is null on the last page.
    - **Every reply** has `X-Request-Id`, which the server's log lines about it carry. A request's
      own is kept if it is up to 39 hex digits and dashes.
    - **Browsers** may call from any origin: every path answers a CORS preflight.
servers:
  - url: /
security:
  - playerToken: []
  - adminToken: []
tags:
  - {name: Service, description: 'Health checks, metrics, the console and this document.'}
  - {name: Players, description: 'Signing in, accounts and devices.'}
  - name: Slots
    description: |
      Saves and their history.

      **Nothing is overwritten by accident.** A write names the `rev` it was based on, as `If-Match`
      or as `base`. If the slot has moved on, `on_conflict` decides. Writing exactly what the head
      holds is a 200 with no new version, whatever the base.

      **History** is thinned only after a write. By default a slot keeps:

      1. the head, the version before it, open conflicts, and what is pinned;
      2. for 30 days, the latest 20 versions that lost a conflict, or were displaced by a delete,
         `from`, `template`, a change of `build` or `format`, or another device's unrelated write;
      3. the last version of each of its 30 latest days of play, and 24 latest hours of play;
      4. the last 10 versions.

      At the quota, 4 gives way and then 3, except for the previous day of play.
  - name: Progress
    description: >-
      Stats, achievements, journals, settings and leaderboards. They belong to the player, so
      restoring or deleting a save doesn't rewind them.
  - name: Uploads
    description: >-
      Resumable uploads, by tus 1.0 with creation, expiration and termination. A finished upload is
      content that a manifest can name by its SHA-256.
  - {name: Games, description: The operator's document for each game.}
  - name: Keys
    description: >-
      Operators' tokens and the audit log. A server key stands in for an admin token within its own
      game, except that it can't manage keys.
  - name: Support
    description: >-
      Finding and helping a player. For saves, devices and erasure, use the player's own routes with
      `Save-Player`.
  - name: Rollbacks
    description: >-
      Undoing a bad release. Each slot whose head it wrote gets the last version before it back, as a
      new version. A large rollback goes on in the background, across restarts.
  - name: Templates
    description: >-
      Saves that the operator publishes for new games to start from. Their files are copied into the
      player's slot, except `shared` ones, which follow the template until the player writes them.

paths:
  /healthz:
    get:
      tags: [Service]
      operationId: getHealth
      summary: Check that the process is running
      security: []
      responses:
        '200': {$ref: '#/components/responses/Healthy'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /readyz:
    get:
      tags: [Service]
      operationId: getReadiness
      summary: Check that the database answers
      description: It is also 503 while the server drains.
      security: []
      responses:
        '200': {$ref: '#/components/responses/Healthy'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /metrics:
    get:
      tags: [Service]
      operationId: getMetrics
      summary: Get this server's metrics for Prometheus
      description: Needs an admin token or a metrics token.
      security:
        - adminToken: []
      responses:
        '200':
          description: The metrics, in Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
              example: "saveslot_open_requests 1\n"
        default: {$ref: '#/components/responses/CommonProblem'}
  /openapi.yaml:
    get:
      tags: [Service]
      operationId: getSpecification
      summary: Get this document
      security: []
      responses:
        '200':
          description: The API of the running server.
          content:
            application/yaml: {}
        default: {$ref: '#/components/responses/CommonProblem'}
  /:
    get:
      tags: [Service]
      operationId: getHome
      summary: Go from the server's address to the console
      security: []
      responses:
        '308':
          description: The console is at `/console/`.
          headers:
            Location: {required: true, schema: {type: string}}
        default: {$ref: '#/components/responses/CommonProblem'}
  /console:
    get:
      tags: [Service]
      operationId: findConsole
      summary: Go to the console
      security: []
      responses:
        '308':
          description: The console is at `/console/`.
          headers:
            Location: {required: true, schema: {type: string}}
        default: {$ref: '#/components/responses/CommonProblem'}
  /console/:
    get:
      tags: [Service]
      operationId: getConsole
      summary: Open the operator's console
      security: []
      responses:
        '200': {$ref: '#/components/responses/ConsoleFile'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /console/{path}:
    get:
      tags: [Service]
      operationId: getConsoleFile
      summary: Get one of the console's scripts, styles or icons
      security: []
      parameters:
        - $ref: '#/components/parameters/Path'
      responses:
        '200': {$ref: '#/components/responses/ConsoleFile'}
        default: {$ref: '#/components/responses/CommonProblem'}

  /v1/sessions:
    post:
      tags: [Players]
      operationId: signIn
      summary: Sign in
      description: >-
        With a `device_key` alone, as a guest or a returning device; with a `username` and
        `password`; with a `pairing_code` and a `device_key`; or with a `provider` and its `ticket`.
        Each sign-in adds a token, which lasts until it has been unused for 90 days.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/SignIn'}
            examples:
              guest:
                value: {device_key: 6f1c0b7e52d94a38a1e07c55d3b2f984, device: Deck}
              password:
                value: {username: player@example.com, password: correct horse battery}
              steam:
                value: {provider: steam, ticket: 14000000a1b2c3d4, device_key: 9b7d2e40c6f1483a8d05e1c3b6a27f59}
              pairing:
                value: {pairing_code: ABCD-EFGH, device_key: 0d4e8a61c7b3425f9e12a6b08c7d3f45}
      responses:
        '201': {$ref: '#/components/responses/SignedIn'}
        '401':
          $ref: '#/components/responses/Problem'
          description: >-
            `invalid_credentials`, `invalid_pairing_code`, `invalid_ticket`, `unknown_device` or
            `unknown_identity` (under `create: false`), or `device_revoked` (the key was retired).
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `provider_not_found`.'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`guest_has_data`: the key belongs to a guest with saves. Send `merge`.'
        '429': {$ref: '#/components/responses/RateLimited'}
        default: {$ref: '#/components/responses/CommonProblem'}
    get:
      tags: [Players]
      operationId: listSessions
      summary: List the player's devices
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of devices.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SessionList'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/sessions/{id}:
    delete:
      tags: [Players]
      operationId: signOut
      summary: Sign a device out
      description: Takes effect at once on every server, and retires the device's key.
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
        - name: id
          in: path
          required: true
          description: A session's id, or `current`.
          schema: {type: string}
          example: current
        - name: abandon
          in: query
          description: Confirms signing out a guest's last device, which leaves no way back in.
          schema: {type: boolean, default: false}
      responses:
        '204': {description: Signed out.}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`session_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: "`last_device`: this is a guest's only device. Send `abandon=true`."
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/players:
    post:
      tags: [Players]
      operationId: register
      summary: Register with a username and password
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Registration'}
            example: {username: player@example.com, password: correct horse battery, device: PC}
      responses:
        '201': {$ref: '#/components/responses/SignedIn'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`username_taken`, or `guest_has_data`.'
        '429': {$ref: '#/components/responses/RateLimited'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/pairing-codes:
    post:
      tags: [Players]
      operationId: createPairingCode
      summary: Get a code that adds another device
      description: The code works once, within ten minutes. Case, spaces and dashes are ignored.
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
      responses:
        '201':
          description: The code.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PairingCode'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/password-resets:
    post:
      tags: [Players]
      operationId: resetPassword
      summary: Set a new password with a recovery code
      description: Spends the code, signs every other device out, and signs this one in.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PasswordReset'}
            example:
              username: player@example.com
              recovery_code: 7KQM-2XHD-9RTB-4WNC
              password: a new passphrase
      responses:
        '201': {$ref: '#/components/responses/SignedIn'}
        '401':
          $ref: '#/components/responses/Problem'
          description: '`invalid_recovery_code`'
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`guest_has_data`'
        '429': {$ref: '#/components/responses/RateLimited'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/me:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Players]
      operationId: getProfile
      summary: Get the player's profile, usage and limits
      responses:
        '200': {$ref: '#/components/responses/Profile'}
        default: {$ref: '#/components/responses/CommonProblem'}
    patch:
      tags: [Players]
      operationId: updateProfile
      summary: Set the display name
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                display_name: {type: [string, 'null']}
            example: {display_name: Wizard of the North}
      responses:
        '200': {$ref: '#/components/responses/Profile'}
        '403':
          $ref: '#/components/responses/Problem'
          description: '`name_locked`, `banned` or `forbidden`.'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`name_refused`'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Players]
      operationId: eraseAccount
      summary: Erase the account and all of its data
      responses:
        '204': {description: Erased.}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/me/export:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Players]
      operationId: exportAccount
      summary: Download all of the player's data as one zip
      description: >-
        Each kept version that the caller may see is the folder `saves/SLOT/N/` and the document
        `saves/SLOT/N.json`; the account, devices and progress are JSON files. The zip is streamed.
        If it fails midway, the reply is cut short and the zip has no directory. A player may have
        two exports under way; a third is 503 `busy`.
      responses:
        '200':
          description: The zip.
          headers:
            Content-Disposition: {required: true, schema: {type: string}}
          content:
            application/zip: {}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/me/credentials:
    put:
      tags: [Players]
      operationId: setCredentials
      summary: Give a guest a username and password, or change the password
      description: >-
        A change needs `old_password`, and signs the other devices out. An operator needs no old password, and their
        change also replaces the recovery codes.
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Credentials'}
            example: {username: player@example.com, password: correct horse battery}
      responses:
        '200':
          description: The player, with new `recovery_codes` if they had no password or asked for codes, or an operator set this one.
          content:
            application/json:
              schema:
                type: object
                required: [player]
                properties:
                  player: {$ref: '#/components/schemas/Player'}
                  recovery_codes: {$ref: '#/components/schemas/RecoveryCodes'}
        '403':
          $ref: '#/components/responses/Problem'
          description: '`wrong_password`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`username_taken`'
        '429': {$ref: '#/components/responses/RateLimited'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/me/identities:
    get:
      tags: [Players]
      operationId: listIdentities
      summary: List the player's accounts with providers
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
      responses:
        '200':
          description: All of them.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/IdentityList'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/me/identities/{provider}:
    parameters:
      - {name: provider, in: path, required: true, schema: {$ref: '#/components/schemas/ProviderName'}}
      - $ref: '#/components/parameters/SavePlayer'
    put:
      tags: [Players]
      operationId: linkIdentity
      summary: Let the ticket's account sign in as this player
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ticket]
              properties:
                ticket: {$ref: '#/components/schemas/Ticket'}
      responses:
        '200':
          description: It was linked already.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/IdentityList'}
        '201':
          description: The player's identities.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/IdentityList'}
        '401':
          $ref: '#/components/responses/Problem'
          description: '`invalid_ticket`, or `unauthorized` for the token.'
        '404':
          $ref: '#/components/responses/Problem'
          description: '`provider_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`identity_taken` by another player, or `already_linked` to another account with this provider.'
        '429': {$ref: '#/components/responses/RateLimited'}
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Players]
      operationId: unlinkIdentity
      summary: Unlink an identity
      description: Devices that are signed in stay so.
      responses:
        '204': {description: Unlinked.}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`identity_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`last_way_in`: the player has no password, external id or other identity. An operator may.'
        default: {$ref: '#/components/responses/CommonProblem'}

  /v1/slots:
    get:
      tags: [Slots]
      operationId: listSlots
      summary: List the player's slots
      description: By name. All pages share one `ETag`, which changes whenever any slot does.
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - name: deleted
          in: query
          description: Adds tombstones. One with an open conflict is always listed.
          schema: {type: boolean, default: false}
      responses:
        '200': {$ref: '#/components/responses/SlotList'}
        '304': {$ref: '#/components/responses/NotModified'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/slots/{slot}:
    parameters:
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/SavePlayer'
    put:
      tags: [Slots]
      operationId: putSlot
      summary: Save one file
      description: The body becomes the file `save` of a new version. A multipart form is refused.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/CreateOnly'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/ContentEncoding'
        - $ref: '#/components/parameters/SaveSha256'
        - $ref: '#/components/parameters/Base'
        - $ref: '#/components/parameters/OnConflict'
        - $ref: '#/components/parameters/Resolves'
        - $ref: '#/components/parameters/Label'
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Build'
        - $ref: '#/components/parameters/Playtime'
        - $ref: '#/components/parameters/Progress'
        - $ref: '#/components/parameters/Meta'
        - $ref: '#/components/parameters/PlayedAt'
        - $ref: '#/components/parameters/SaveAgeMs'
        - $ref: '#/components/parameters/Playthrough'
        - $ref: '#/components/parameters/Permadeath'
        - $ref: '#/components/parameters/AllowDowngrade'
      requestBody: {$ref: '#/components/requestBodies/Save'}
      responses:
        '200': {$ref: '#/components/responses/Written'}
        '201': {$ref: '#/components/responses/Created'}
        '202': {$ref: '#/components/responses/KeptAside'}
        '409': {$ref: '#/components/responses/WriteConflict'}
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/StaleBase'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '415': {$ref: '#/components/responses/UnsupportedEncoding'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        '428': {$ref: '#/components/responses/BaseRequired'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`version_not_found`: in `resolves`.'
        default: {$ref: '#/components/responses/CommonProblem'}
    get:
      tags: [Slots]
      operationId: getSlot
      summary: Load the head
      description: The bytes of the file `save`, or of the only file.
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/IfMatchLoad'
        - $ref: '#/components/parameters/Range'
        - $ref: '#/components/parameters/IfRange'
        - $ref: '#/components/parameters/AcceptEncoding'
        - $ref: '#/components/parameters/SaveFrames'
        - $ref: '#/components/parameters/AvailableDictionary'
      responses:
        '200': {$ref: '#/components/responses/File'}
        '206': {$ref: '#/components/responses/FileRange'}
        '304': {$ref: '#/components/responses/NotModified'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`slot_not_found`: there is no save yet.'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`multiple_files`: ask for a file by its path.'
        '412': {$ref: '#/components/responses/Changed'}
        '416': {$ref: '#/components/responses/BadRange'}
        '500': {$ref: '#/components/responses/Damaged'}
        default: {$ref: '#/components/responses/CommonProblem'}
    head:
      tags: [Slots]
      operationId: headSlot
      summary: Get the headers of a load
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/IfMatchLoad'
      responses:
        '200': {$ref: '#/components/responses/File'}
        '304': {$ref: '#/components/responses/NotModified'}
        '412': {$ref: '#/components/responses/Changed'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`slot_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`multiple_files`'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Slots]
      operationId: deleteSlot
      summary: Delete a slot
      description: >-
        Needs a base, and `resolves` for each open conflict. Leaves a tombstone that names the
        device; a write with `from` undeletes for 30 days. A death ends one permadeath run: see
        `ends`. Without that, a delete based on any version of the head's run is its death.
        Here `head` and `*` also name a tombstone, so that a deleted slot can be purged.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Base'
        - $ref: '#/components/parameters/Resolves'
        - $ref: '#/components/parameters/Purge'
        - $ref: '#/components/parameters/Ends'
      responses:
        '204': {$ref: '#/components/responses/Deleted'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`slot_not_found`, or `version_not_found`.'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`open_conflicts` (with `conflicts`), `stale_key`, or `permadeath_fixed` (`ends` names no run).'
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/StaleBase'}
        '422':
          $ref: '#/components/responses/Problem'
          description: '`key_reused`'
        '428': {$ref: '#/components/responses/BaseRequired'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/slots/{slot}/versions:
    parameters:
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Slots]
      operationId: listVersions
      summary: List a slot's history
      description: >-
        Newest first, also for a deleted slot. A permadeath slot shows its player only the head and
        open conflicts.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': {$ref: '#/components/responses/VersionList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`slot_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
    post:
      tags: [Slots]
      operationId: writeVersion
      summary: Save many files, restore, copy, or start from a template
      description: One transaction stores all of the files or none.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/CreateOnly'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/ContentEncoding'
        - $ref: '#/components/parameters/SaveUpload'
        - $ref: '#/components/parameters/SaveAgeMs'
      requestBody: {$ref: '#/components/requestBodies/Manifest'}
      responses:
        '200': {$ref: '#/components/responses/Written'}
        '201': {$ref: '#/components/responses/Created'}
        '202': {$ref: '#/components/responses/KeptAside'}
        '403':
          $ref: '#/components/responses/Problem'
          description: '`permadeath`: such a slot can be neither restored nor copied.'
        '404':
          $ref: '#/components/responses/Problem'
          description: '`slot_not_found`, `version_not_found` or `template_not_found`: the source.'
        '409': {$ref: '#/components/responses/WriteConflict'}
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/StaleBase'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '415': {$ref: '#/components/responses/UnsupportedEncoding'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        '428': {$ref: '#/components/responses/BaseRequired'}
        '500': {$ref: '#/components/responses/DamagedSource'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/slots/{slot}/versions/{version}:
    parameters:
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Slots]
      operationId: getVersion
      summary: Describe one version
      parameters:
        - $ref: '#/components/parameters/Since'
      responses:
        '200': {$ref: '#/components/responses/Version'}
        '403': {$ref: '#/components/responses/HiddenByPermadeath'}
        '404': {$ref: '#/components/responses/NoSuchVersion'}
        '410': {$ref: '#/components/responses/Gone'}
        default: {$ref: '#/components/responses/CommonProblem'}
    patch:
      tags: [Slots]
      operationId: pinVersion
      summary: Pin a version, so that it is never thinned
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [pinned]
              properties:
                pinned: {type: boolean}
            example: {pinned: true}
      responses:
        '200': {$ref: '#/components/responses/Version'}
        '403': {$ref: '#/components/responses/HiddenByPermadeath'}
        '404': {$ref: '#/components/responses/NoSuchVersion'}
        '409':
          $ref: '#/components/responses/Problem'
          description: '`stale_key`'
        '410': {$ref: '#/components/responses/Gone'}
        '413':
          $ref: '#/components/responses/Problem'
          description: '`too_large`: a slot may have 10,000 pinned versions.'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`key_reused`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/slots/{slot}/versions/{version}/files/{path}:
    parameters:
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/Path'
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Slots]
      operationId: getFile
      summary: Load one file of a version
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/IfMatchLoad'
        - $ref: '#/components/parameters/Range'
        - $ref: '#/components/parameters/IfRange'
        - $ref: '#/components/parameters/AcceptEncoding'
        - $ref: '#/components/parameters/SaveFrames'
        - $ref: '#/components/parameters/AvailableDictionary'
      responses:
        '200': {$ref: '#/components/responses/File'}
        '206': {$ref: '#/components/responses/FileRange'}
        '304': {$ref: '#/components/responses/NotModified'}
        '403': {$ref: '#/components/responses/HiddenByPermadeath'}
        '404': {$ref: '#/components/responses/NoSuchFile'}
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/Changed'}
        '416': {$ref: '#/components/responses/BadRange'}
        '500': {$ref: '#/components/responses/Damaged'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/slots/{slot}/versions/{version}/download:
    parameters:
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/SavePlayer'
    post:
      tags: [Slots]
      operationId: downloadFiles
      summary: Load many files of a version in one request
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/FileSelection'}
      responses:
        '200': {$ref: '#/components/responses/Files'}
        '403': {$ref: '#/components/responses/HiddenByPermadeath'}
        '404': {$ref: '#/components/responses/NoSuchFile'}
        '410': {$ref: '#/components/responses/Gone'}
        '500': {$ref: '#/components/responses/Damaged'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/batch:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    post:
      tags: [Slots]
      operationId: sendBatch
      summary: Make many small requests in one round trip
      description: >-
        Each request is answered as it would be alone, with the batch's token, and succeeds or fails
        by itself. They run in no fixed order, so put only one write to a slot in a batch. The body
        may be up to 512 KiB.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Batch'}
      responses:
        '200':
          description: A reply for each request, in the same order.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/BatchReplies'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/templates:
    get:
      tags: [Templates]
      operationId: listTemplates
      summary: List what a new game can start from
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': {$ref: '#/components/responses/TemplateList'}
        default: {$ref: '#/components/responses/CommonProblem'}

  /v1/progress:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    post:
      tags: [Progress]
      operationId: updateProgress
      summary: Update stats, unlock achievements and note journal entries
      description: >-
        All of it applies, or none. A call has up to 1,000 items. With `series` it is safe to
        repeat without a key, and an item that breaks a rule is left out and listed in `refused`.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{$ref: '#/components/schemas/Updates'}, {$ref: '#/components/schemas/SeriesUpdates'}]
      responses:
        '200':
          description: What changed.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/UpdateResult'}
        '409':
          $ref: '#/components/responses/Problem'
          description: '`stale_key`'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`invalid_update`, with `pointer` at the item at fault; or `key_reused`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/progress/snapshot:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    post:
      tags: [Progress]
      operationId: getProgressSnapshot
      summary: Read all of the player's progress at one moment
      description: For a client that keeps a copy, and must know which of its updates that includes.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                series: {type: array, maxItems: 10000, items: {type: string, format: uuid}}
      responses:
        '200':
          description: The progress.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ProgressSnapshot'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/stats:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Progress]
      operationId: getStats
      summary: Get the player's stats
      responses:
        '200':
          description: The stats.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Stats'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/achievements:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Progress]
      operationId: getAchievements
      summary: List the game's achievements, with the player's progress
      responses:
        '200':
          description: The achievements.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Achievements'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/journals:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Progress]
      operationId: getJournals
      summary: Get the player's journals
      responses:
        '200':
          description: The journals.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Journals'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/settings:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Progress]
      operationId: getSettings
      summary: Get the player's settings
      responses:
        '200':
          description: The player's settings, over the game's defaults.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SettingsReply'}
        default: {$ref: '#/components/responses/CommonProblem'}
    patch:
      tags: [Progress]
      operationId: updateSettings
      summary: Change some settings
      description: >-
        The body is a JSON merge patch, so two devices' changes both survive. A null brings the
        default back.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Settings'}
      responses:
        '200':
          description: All of the settings.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/SettingsReply'}
        '409':
          $ref: '#/components/responses/Problem'
          description: '`stale_key`'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`key_reused`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/leaderboards/{id}:
    parameters:
      - $ref: '#/components/parameters/BoardId'
      - $ref: '#/components/parameters/SavePlayer'
    get:
      tags: [Progress]
      operationId: getLeaderboard
      summary: Get a leaderboard
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Period'
        - $ref: '#/components/parameters/Around'
      responses:
        '200':
          description: A page of the board.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Leaderboard'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`leaderboard_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/leaderboards/{id}/friends:
    parameters:
      - $ref: '#/components/parameters/BoardId'
      - $ref: '#/components/parameters/SavePlayer'
    post:
      tags: [Progress]
      operationId: getFriendsLeaderboard
      summary: Get a leaderboard among some players
      description: The caller is always included, and ranks count only these players.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Period'
        - $ref: '#/components/parameters/Around'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Friends'}
      responses:
        '200':
          description: A page of the board.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Leaderboard'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`leaderboard_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}

  /v1/uploads:
    options:
      tags: [Uploads]
      operationId: describeUploads
      summary: Ask what the server supports of tus
      security: []
      responses:
        '204':
          description: The protocol's version and extensions.
          headers:
            Tus-Version: {required: true, schema: {type: string, const: 1.0.0}}
            Tus-Extension: {required: true, schema: {type: string}, example: 'creation,expiration,termination'}
        default: {$ref: '#/components/responses/CommonProblem'}
    post:
      tags: [Uploads]
      operationId: createUpload
      summary: Begin an upload
      description: It expires after 24 hours. Until it finishes, it counts against `upload_bytes`.
      parameters:
        - $ref: '#/components/parameters/SavePlayer'
        - $ref: '#/components/parameters/TusResumable'
        - name: Upload-Length
          in: header
          required: true
          description: The number of bytes to be sent.
          schema: {type: integer, format: int64, minimum: 0}
        - name: Upload-Metadata
          in: header
          description: >-
            `sha256` (hex, of the plain bytes) and `encoding` (as for a manifest's entry), both
            optional, with their values in base64. Other keys are only kept. Up to 8 KiB.
          schema: {type: string}
          example: encoding enN0ZA==
      responses:
        '201':
          description: The upload exists. An empty one is already finished.
          headers:
            Tus-Resumable: {$ref: '#/components/headers/TusResumable'}
            Upload-Expires: {$ref: '#/components/headers/UploadExpires'}
            Upload-Offset: {$ref: '#/components/headers/UploadOffset'}
            Upload-Length: {$ref: '#/components/headers/UploadLength'}
            Location:
              required: true
              description: Relative to this request's URL if a proxy sent `X-Forwarded-Prefix`.
              schema: {type: string, pattern: '^(/v1/)?uploads/'}
            Save-Sha256: {$ref: '#/components/headers/FinishedSha256'}
        '412': {$ref: '#/components/responses/WrongTusVersion'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '415': {$ref: '#/components/responses/UnsupportedEncoding'}
        '422':
          $ref: '#/components/responses/Problem'
          description: '`checksum_mismatch`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/uploads/{id}:
    parameters:
      - $ref: '#/components/parameters/SavePlayer'
      - $ref: '#/components/parameters/TusResumable'
      - {name: id, in: path, required: true, description: From `Location`., schema: {type: string}}
    head:
      tags: [Uploads]
      operationId: getUploadOffset
      summary: Ask how much has arrived
      responses:
        '200':
          description: Where to continue.
          headers:
            Upload-Metadata: {description: As it was sent., schema: {type: string}}
            Tus-Resumable: {$ref: '#/components/headers/TusResumable'}
            Upload-Offset: {$ref: '#/components/headers/UploadOffset'}
            Upload-Expires: {$ref: '#/components/headers/UploadExpires'}
            Upload-Length: {$ref: '#/components/headers/UploadLength'}
            Save-Sha256: {$ref: '#/components/headers/FinishedSha256'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`upload_not_found`'
        '412': {$ref: '#/components/responses/WrongTusVersion'}
        default: {$ref: '#/components/responses/CommonProblem'}
    patch:
      tags: [Uploads]
      operationId: continueUpload
      summary: Send more bytes
      description: >-
        A request that is cut keeps the bytes that arrived. The last one verifies them all. A
        client that can't send PATCH or DELETE may POST, and name the method in `X-HTTP-Method-Override`.
      parameters:
        - {name: Upload-Offset, in: header, required: true, schema: {type: integer, format: int64, minimum: 0}}
      requestBody:
        content:
          application/offset+octet-stream:
            schema: {$ref: '#/components/schemas/Bytes'}
      responses:
        '204':
          description: Stored.
          headers:
            Upload-Length: {$ref: '#/components/headers/UploadLength'}
            Tus-Resumable: {$ref: '#/components/headers/TusResumable'}
            Upload-Offset: {$ref: '#/components/headers/UploadOffset'}
            Upload-Expires: {$ref: '#/components/headers/UploadExpires'}
            Save-Sha256: {$ref: '#/components/headers/FinishedSha256'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`upload_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: "`offset_mismatch`, or `missing_content` when a delta's base is gone."
        '412': {$ref: '#/components/responses/WrongTusVersion'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '415':
          $ref: '#/components/responses/Problem'
          description: '`unsupported_media_type`'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`checksum_mismatch`'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Uploads]
      operationId: cancelUpload
      summary: Abandon an upload
      responses:
        '204':
          description: Removed.
          headers:
            Tus-Resumable: {$ref: '#/components/headers/TusResumable'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`upload_not_found`'
        '412': {$ref: '#/components/responses/WrongTusVersion'}
        default: {$ref: '#/components/responses/CommonProblem'}

  /v1/admin/keys:
    get:
      tags: [Keys]
      operationId: listTokens
      summary: List the admin and metrics tokens
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of keys.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/KeyList'}
        default: {$ref: '#/components/responses/CommonProblem'}
    post:
      tags: [Keys]
      operationId: createToken
      summary: Add one to the admin and metrics tokens
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/KeyRequest'}
      responses:
        '201':
          description: The key, with its token.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/NewKey'}
        '409':
          $ref: '#/components/responses/Problem'
          description: '`name_taken`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/keys/{id}:
    parameters:
      - $ref: '#/components/parameters/Id'
    delete:
      tags: [Keys]
      operationId: revokeToken
      summary: Revoke one of the admin and metrics tokens
      security: [{adminToken: []}]
      responses:
        '204':
          description: Revoked, at once on every server.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`key_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`last_admin_token`: add another first.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/audit:
    get:
      tags: [Keys]
      operationId: listAudit
      summary: List operators' writes
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: Newest first. Entries are kept for 400 days.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/AuditList'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games:
    get:
      tags: [Games]
      operationId: listGames
      summary: List the games
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of games. A server key sees only its own.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/GameList'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}:
    parameters:
      - $ref: '#/components/parameters/Game'
    put:
      tags: [Games]
      operationId: putGame
      summary: Create a game, or replace its document
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Game'}
      responses:
        '200': {$ref: '#/components/responses/Game'}
        '201': {$ref: '#/components/responses/Game'}
        '409':
          $ref: '#/components/responses/Problem'
          description: '`game_deleting`'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`invalid_game`, with `pointer` at the fault. The old document stays.'
        default: {$ref: '#/components/responses/CommonProblem'}
    get:
      tags: [Games]
      operationId: getGame
      summary: Get a game's document
      security: [{adminToken: []}]
      responses:
        '200': {$ref: '#/components/responses/Game'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Games]
      operationId: deleteGame
      summary: Delete a game with all of its players and saves, for good
      description: >-
        Only an admin token may. The game closes at once, and its players are then erased in the
        background. Until that ends, the list of games shows it as `deleting`.
      security: [{adminToken: []}]
      parameters:
        - {name: confirm, in: query, required: true, description: The game's id again., schema: {type: string}}
      responses:
        '202':
          description: It is being deleted.
          content:
            application/json:
              schema:
                type: object
                required: [id, players]
                properties:
                  id: {$ref: '#/components/schemas/GameId'}
                  players: {type: integer, format: int64}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/overview:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Games]
      operationId: getOverview
      summary: Get a game's totals, day by day
      description: >-
        Live up to 2,000 players, and beyond that from an hourly survey.
      security: [{adminToken: []}]
      responses:
        '200':
          description: The totals.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Overview'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/stats:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Games]
      operationId: getGameStats
      summary: Get each stat over all players
      security: [{adminToken: []}]
      responses:
        '200':
          description: The totals.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/GameStats'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/leaderboards/{id}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/BoardId'
    get:
      tags: [Games]
      operationId: getGameLeaderboard
      summary: Get a leaderboard as the operator
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Period'
      responses:
        '200':
          description: A page of the board.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Leaderboard'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `leaderboard_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/keys:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Keys]
      operationId: listServerKeys
      summary: List the game's server keys
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of keys.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/KeyList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
    post:
      tags: [Keys]
      operationId: createServerKey
      summary: Add one to the game's server keys
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ServerKeyRequest'}
      responses:
        '201':
          description: The key, with its token.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/NewKey'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`name_taken`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/keys/{id}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Id'
    delete:
      tags: [Keys]
      operationId: revokeServerKey
      summary: Revoke one of the game's server keys
      security: [{adminToken: []}]
      responses:
        '204':
          description: Revoked, at once on every server.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `key_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/providers:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Games]
      operationId: listProviders
      summary: List the game's sign-in providers
      security: [{adminToken: []}]
      responses:
        '200':
          description: All of them, with no secret.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ProviderList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/providers/{name}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - {name: name, in: path, required: true, schema: {$ref: '#/components/schemas/ProviderName'}}
    put:
      tags: [Games]
      operationId: setProvider
      summary: Add or replace a sign-in provider
      description: Needs an admin token, since the server will call its address.
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ProviderRequest'}
            examples:
              steam:
                value: {kind: steam, app_ids: [480], secret: 0123456789ABCDEF0123456789ABCDEF}
              oidc:
                value: {kind: oidc, issuer: 'https://id.example.com', audiences: [dungeon]}
      responses:
        '200':
          description: Replaced.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Provider'}
        '201':
          description: Added.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Provider'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`provider_in_use`: it has identities from another issuer.'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Games]
      operationId: removeProvider
      summary: Remove a sign-in provider
      description: Needs an admin token. Players keep their identities, and devices stay signed in.
      security: [{adminToken: []}]
      responses:
        '204': {description: Removed.}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `provider_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/audit:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Keys]
      operationId: listGameAudit
      summary: List operators' writes to a game
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/AuditedPlayer'
      responses:
        '200':
          description: Newest first.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/AuditList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/sessions:
    parameters:
      - $ref: '#/components/parameters/Game'
    post:
      tags: [Support]
      operationId: signInExternal
      summary: Sign in a player whom the studio's back end vouches for
      description: >-
        Makes the player on first use.
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ExternalSignIn'}
      responses:
        '201': {$ref: '#/components/responses/SignedIn'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`guest_has_data`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Support]
      operationId: searchPlayers
      summary: Find players
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Search'
      responses:
        '200':
          description: A page of players. With no `q`, the newest come first.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PlayerRecordList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players/{player}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Player'
    get:
      tags: [Support]
      operationId: getPlayer
      summary: Describe a player
      security: [{adminToken: []}]
      responses:
        '200':
          description: The player.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PlayerRecord'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `player_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
    patch:
      tags: [Support]
      operationId: updatePlayer
      summary: Ban a player, or link an external id
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PlayerChange'}
      responses:
        '200':
          description: The player.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PlayerRecord'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `player_not_found`.'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`name_taken`: another player has that `external_id`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players/{player}/pairing-codes:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Player'
    post:
      tags: [Support]
      operationId: issuePairingCode
      summary: Issue a pairing code that lasts 72 hours
      security: [{adminToken: []}]
      responses:
        '201':
          description: The code.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PairingCode'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `player_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players/{player}/stats/{name}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Player'
      - $ref: '#/components/parameters/Name'
      - $ref: '#/components/parameters/Scope'
    put:
      tags: [Support]
      operationId: setStat
      summary: Set a player's stat, whatever its rules
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/StatValue'}
      responses:
        '204':
          description: Set.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `player_not_found`.'
        '422':
          $ref: '#/components/responses/Problem'
          description: '`invalid_update`'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Support]
      operationId: resetStat
      summary: Remove one scope of a player's stat, or all of them
      security: [{adminToken: []}]
      responses:
        '204':
          description: Removed.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `player_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players/{player}/achievements/{name}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Player'
      - $ref: '#/components/parameters/Name'
    put:
      tags: [Support]
      operationId: grantAchievement
      summary: Unlock an achievement for a player
      security: [{adminToken: []}]
      responses:
        '204':
          description: Unlocked.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`, `player_not_found` or `achievement_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Support]
      operationId: resetAchievement
      summary: Lock a player's achievement again
      security: [{adminToken: []}]
      responses:
        '204':
          description: Locked.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`, `player_not_found` or `achievement_not_found`.'
        '409':
          $ref: '#/components/responses/Problem'
          description: >-
            `conditions_hold`: first reset what `stats`, `journals` and `achievements` list.
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players/{player}/journals/{name}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Player'
      - $ref: '#/components/parameters/Name'
    delete:
      tags: [Support]
      operationId: resetJournal
      summary: Empty a player's journal
      security: [{adminToken: []}]
      responses:
        '204':
          description: Emptied.
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `player_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/players/{player}/slots/{slot}/revive:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Player'
      - $ref: '#/components/parameters/Slot'
    post:
      tags: [Support]
      operationId: reviveRun
      summary: Bring a dead run back
      description: >-
        A dead run's last version is kept for `displaced_days`, unless the quota needs its room. It
        returns as a new playthrough: as the head, or as a conflict if the slot has a live one.
      security: [{adminToken: []}]
      parameters:
        - name: version
          in: query
          description: A version that is listed with `ended_at`. By default, the one that ended last.
          schema: {$ref: '#/components/schemas/VersionName'}
      responses:
        '201': {$ref: '#/components/responses/Created'}
        '202': {$ref: '#/components/responses/KeptAside'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`, `player_not_found`, or `version_not_found` (no such run is kept).'
        '409': {$ref: '#/components/responses/WriteConflict'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '500': {$ref: '#/components/responses/DamagedSource'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/rollbacks:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Rollbacks]
      operationId: listRollbacks
      summary: List a game's rollbacks
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page of rollbacks.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RollbackList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
    post:
      tags: [Rollbacks]
      operationId: planRollback
      summary: Plan a rollback
      description: >-
        Starts the dry run, which changes nothing.
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RollbackRequest'}
      responses:
        '201':
          description: The rollback.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Rollback'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/rollbacks/{id}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Id'
    get:
      tags: [Rollbacks]
      operationId: getRollback
      summary: Follow a rollback
      security: [{adminToken: []}]
      responses:
        '200':
          description: The rollback.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Rollback'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `rollback_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/rollbacks/{id}/apply:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Id'
    post:
      tags: [Rollbacks]
      operationId: applyRollback
      summary: Apply a planned rollback, or resume a cancelled one
      security: [{adminToken: []}]
      responses:
        '200':
          description: The rollback.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Rollback'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `rollback_not_found`.'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`rollback_state`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/rollbacks/{id}/cancel:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Id'
    post:
      tags: [Rollbacks]
      operationId: cancelRollback
      summary: Stop a rollback
      security: [{adminToken: []}]
      responses:
        '200':
          description: The rollback.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Rollback'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `rollback_not_found`.'
        '409':
          $ref: '#/components/responses/Problem'
          description: '`rollback_state`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/rollbacks/{id}/slots:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Id'
    get:
      tags: [Rollbacks]
      operationId: listRollbackSlots
      summary: List what a rollback did, or would do, to each slot
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
        - $ref: '#/components/parameters/Outcome'
      responses:
        '200':
          description: A page of slots.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/RollbackSlotList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found` or `rollback_not_found`.'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/templates:
    parameters:
      - $ref: '#/components/parameters/Game'
    get:
      tags: [Templates]
      operationId: listGameTemplates
      summary: List a game's templates
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': {$ref: '#/components/responses/TemplateList'}
        '404':
          $ref: '#/components/responses/Problem'
          description: '`game_not_found`'
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/templates/{slot}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Slot'
    put:
      tags: [Templates]
      operationId: putTemplate
      summary: Publish a template of one file
      description: As for a slot. An update needs a base, or `on_conflict=overwrite`.
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/CreateOnly'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/ContentEncoding'
        - $ref: '#/components/parameters/SaveSha256'
        - $ref: '#/components/parameters/Base'
        - $ref: '#/components/parameters/OnConflict'
        - $ref: '#/components/parameters/Resolves'
        - $ref: '#/components/parameters/Label'
        - $ref: '#/components/parameters/Format'
        - $ref: '#/components/parameters/Build'
        - $ref: '#/components/parameters/Playtime'
        - $ref: '#/components/parameters/Progress'
        - $ref: '#/components/parameters/Meta'
        - $ref: '#/components/parameters/PlayedAt'
        - $ref: '#/components/parameters/SaveAgeMs'
        - $ref: '#/components/parameters/Playthrough'
        - $ref: '#/components/parameters/Permadeath'
        - $ref: '#/components/parameters/AllowDowngrade'
      requestBody: {$ref: '#/components/requestBodies/Save'}
      responses:
        '200': {$ref: '#/components/responses/Written'}
        '201': {$ref: '#/components/responses/Created'}
        '202': {$ref: '#/components/responses/KeptAside'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        '409': {$ref: '#/components/responses/WriteConflict'}
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/StaleBase'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '415': {$ref: '#/components/responses/UnsupportedEncoding'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        '428': {$ref: '#/components/responses/BaseRequired'}
        default: {$ref: '#/components/responses/CommonProblem'}
    delete:
      tags: [Templates]
      operationId: deleteTemplate
      summary: Withdraw a template
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/Base'
        - $ref: '#/components/parameters/Resolves'
        - $ref: '#/components/parameters/Purge'
        - $ref: '#/components/parameters/Ends'
      responses:
        '204': {$ref: '#/components/responses/Deleted'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        '409':
          $ref: '#/components/responses/Problem'
          description: >-
            `shared_file_in_use`: a slot links to one of its files. Or `open_conflicts`,
            `stale_key`, or `permadeath_fixed` (`ends` names no run).
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/StaleBase'}
        '422':
          $ref: '#/components/responses/Problem'
          description: '`key_reused`'
        '428': {$ref: '#/components/responses/BaseRequired'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/templates/{slot}/versions:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Slot'
    get:
      tags: [Templates]
      operationId: listTemplateVersions
      summary: List a template's history
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200': {$ref: '#/components/responses/VersionList'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        default: {$ref: '#/components/responses/CommonProblem'}
    post:
      tags: [Templates]
      operationId: writeTemplateVersion
      summary: Publish a template of many files
      description: 'As for a slot. An entry with content and `"shared": true` is a shared file.'
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/IfMatch'
        - $ref: '#/components/parameters/CreateOnly'
        - $ref: '#/components/parameters/IdempotencyKey'
        - $ref: '#/components/parameters/ContentEncoding'
        - $ref: '#/components/parameters/SaveUpload'
        - $ref: '#/components/parameters/SaveAgeMs'
      requestBody: {$ref: '#/components/requestBodies/Manifest'}
      responses:
        '200': {$ref: '#/components/responses/Written'}
        '201': {$ref: '#/components/responses/Created'}
        '202': {$ref: '#/components/responses/KeptAside'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        '409': {$ref: '#/components/responses/WriteConflict'}
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/StaleBase'}
        '413': {$ref: '#/components/responses/OverLimit'}
        '415': {$ref: '#/components/responses/UnsupportedEncoding'}
        '422': {$ref: '#/components/responses/Unprocessable'}
        '428': {$ref: '#/components/responses/BaseRequired'}
        '500': {$ref: '#/components/responses/DamagedSource'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/templates/{slot}/versions/{version}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/Version'
    get:
      tags: [Templates]
      operationId: getTemplateVersion
      summary: Describe one version of a template
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/Since'
      responses:
        '200': {$ref: '#/components/responses/Version'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        '410': {$ref: '#/components/responses/Gone'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/templates/{slot}/versions/{version}/files/{path}:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/Path'
    get:
      tags: [Templates]
      operationId: getTemplateFile
      summary: Load one file of a template
      security: [{adminToken: []}]
      parameters:
        - $ref: '#/components/parameters/IfNoneMatch'
        - $ref: '#/components/parameters/IfMatchLoad'
        - $ref: '#/components/parameters/Range'
        - $ref: '#/components/parameters/IfRange'
        - $ref: '#/components/parameters/AcceptEncoding'
        - $ref: '#/components/parameters/SaveFrames'
        - $ref: '#/components/parameters/AvailableDictionary'
      responses:
        '200': {$ref: '#/components/responses/File'}
        '206': {$ref: '#/components/responses/FileRange'}
        '304': {$ref: '#/components/responses/NotModified'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        '410': {$ref: '#/components/responses/Gone'}
        '412': {$ref: '#/components/responses/Changed'}
        '416': {$ref: '#/components/responses/BadRange'}
        '500': {$ref: '#/components/responses/Damaged'}
        default: {$ref: '#/components/responses/CommonProblem'}
  /v1/admin/games/{game}/templates/{slot}/versions/{version}/download:
    parameters:
      - $ref: '#/components/parameters/Game'
      - $ref: '#/components/parameters/Slot'
      - $ref: '#/components/parameters/Version'
    post:
      tags: [Templates]
      operationId: downloadTemplateFiles
      summary: Load many files of a template in one request
      security: [{adminToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/FileSelection'}
      responses:
        '200': {$ref: '#/components/responses/Files'}
        '404': {$ref: '#/components/responses/NoSuchTemplate'}
        '410': {$ref: '#/components/responses/Gone'}
        '500': {$ref: '#/components/responses/Damaged'}
        default: {$ref: '#/components/responses/CommonProblem'}

components:
  securitySchemes:
    playerToken:
      type: http
      scheme: bearer
      description: The `token` from a sign-in.
    adminToken:
      type: http
      scheme: bearer
      description: >-
        Printed at the server's first start, given as `SAVESLOT_ADMIN_TOKEN`, or added later. Within
        one game, that game's server key will do.

  parameters:
    Game:
      name: game
      in: path
      required: true
      schema: {$ref: '#/components/schemas/GameId'}
    Slot:
      name: slot
      in: path
      required: true
      schema: {$ref: '#/components/schemas/SlotName'}
    Version:
      name: version
      in: path
      required: true
      description: A version's number, its `rev`, or `head`.
      schema: {type: string}
      example: head
    Path:
      name: path
      in: path
      required: true
      description: The rest of the URL's path. Its slashes are not escaped.
      schema: {$ref: '#/components/schemas/FilePath'}
    Id: {name: id, in: path, required: true, schema: {type: string}}
    Player: {name: player, in: path, required: true, schema: {type: string, format: uuid}}
    BoardId: {name: id, in: path, required: true, schema: {$ref: '#/components/schemas/ProgressName'}}
    Name: {name: name, in: path, required: true, schema: {$ref: '#/components/schemas/ProgressName'}}
    Scope: {name: scope, in: query, schema: {$ref: '#/components/schemas/ProgressName'}}
    Outcome: {name: outcome, in: query, schema: {$ref: '#/components/schemas/RollbackOutcome'}}
    AuditedPlayer: {name: player, in: query, schema: {type: string, format: uuid}}
    Search:
      name: q
      in: query
      description: >-
        The start of an id (four digits or more), or of any word of a username, display name, external
        id or identity. Case, accents and punctuation don't count. Whole matches come first.
      schema: {type: string}
    Around:
      name: around
      in: query
      description: Centres the page, of 11 rows by default, on the player.
      schema: {type: string, const: me}
    Period:
      name: period
      in: query
      description: >-
        For a board that resets: `current`, `previous` (or `last`), or a date in one of the latest 12
        periods. Periods are in UTC, and weeks start on Monday.
      schema: {type: string, default: current}
    Limit:
      name: limit
      in: query
      description: The most items to return. By default 1,000 slots, or 100 of anything else.
      schema: {type: integer, minimum: 1, maximum: 1000}
    Cursor:
      name: cursor
      in: query
      description: The previous page's `next_cursor`.
      schema: {type: string}
    Base: {name: base, in: query, schema: {$ref: '#/components/schemas/Base'}}
    OnConflict: {name: on_conflict, in: query, schema: {$ref: '#/components/schemas/OnConflict'}}
    Resolves: {name: resolves, in: query, explode: false, schema: {$ref: '#/components/schemas/Resolves'}}
    Label: {name: label, in: query, schema: {$ref: '#/components/schemas/Label'}}
    Format: {name: format, in: query, schema: {$ref: '#/components/schemas/Format'}}
    Build: {name: build, in: query, schema: {$ref: '#/components/schemas/Build'}}
    Playtime: {name: playtime, in: query, schema: {$ref: '#/components/schemas/Measure'}}
    Progress: {name: progress, in: query, schema: {$ref: '#/components/schemas/Measure'}}
    PlayedAt: {name: played_at, in: query, schema: {$ref: '#/components/schemas/PlayedAt'}}
    Playthrough: {name: playthrough, in: query, schema: {$ref: '#/components/schemas/Playthrough'}}
    Permadeath: {name: permadeath, in: query, schema: {$ref: '#/components/schemas/Permadeath'}}
    AllowDowngrade: {name: allow_downgrade, in: query, schema: {$ref: '#/components/schemas/AllowDowngrade'}}
    Meta:
      name: meta
      in: query
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Meta'}
    Purge:
      name: purge
      in: query
      description: Erases the history too.
      schema: {type: boolean, default: false}
    Since:
      name: since
      in: query
      description: A version whose files the caller knows. A long list may then have only what differs.
      schema: {$ref: '#/components/schemas/VersionName'}
    Ends:
      name: ends
      in: query
      description: >-
        The `playthrough` of a run that died, wherever that is and even if it was never sent. It needs
        no base, is safe to repeat, and makes later saves of the run `slot_purged`. `base` names
        the run that the `base` parameter's version is of. `none` deletes the slot and ends no run.
      schema: {$ref: '#/components/schemas/Playthrough'}
    SaveAgeMs:
      name: Save-Age-Ms
      in: header
      description: >-
        How long ago the save was played, by the device's own clock. Unless the write states
        `played_at`, that follows from this. A repeat may give another age.
      schema: {type: integer, format: int64, minimum: 0, maximum: 9999999999999}
    SavePlayer:
      name: Save-Player
      in: header
      description: With an admin token, the id of the player to act as.
      schema: {type: string, format: uuid}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        A repeat of a write that succeeded gets the first reply, for 30 days. The same key on another
        request is `key_reused`. A key `STREAM/N` is one of a series sent one at a time: only the
        latest is kept, a lower N is `stale_key`, and a player's 100 latest streams never expire.
        Of a player's replies over 32 KiB the latest 16 are kept. Repeating an older one, or one
        that listed over 64 files of a version since removed, is also `stale_key`, and is not applied again.
      schema: {type: string}
      example: deck-4f1a/17
    IfMatch:
      name: If-Match
      in: header
      description: >-
        The `ETag` of the version that this write is based on, or `*`. A `W/` or `-gzip` that a proxy
        added is ignored. A failed match always rejects, whatever `on_conflict` says.
      schema: {type: string}
      example: '"6-51aa07e3"'
    CreateOnly:
      name: If-None-Match
      in: header
      description: Writes only if the slot doesn't exist.
      schema: {type: string, const: '*'}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: An `ETag` that the caller holds.
      schema: {type: string}
    IfMatchLoad:
      name: If-Match
      in: header
      description: The `ETag` that the file must still have. With `Range`, a weak one never matches.
      schema: {type: string}
    SaveFrames:
      name: Save-Frames
      in: header
      description: Lets a `zstd` reply have several frames, which is quicker for a file over 1 MiB.
      schema: {type: string, enum: [several]}
    Range:
      name: Range
      in: header
      description: One range of the plain bytes, which is sent uncompressed.
      schema: {type: string}
      example: bytes=1048576-
    IfRange:
      name: If-Range
      in: header
      description: Unless this is the current, strong `ETag`, the whole file is sent.
      schema: {type: string}
    AcceptEncoding:
      name: Accept-Encoding
      in: header
      description: '`zstd`; and with `Available-Dictionary`, `dcz` and, for a file over 16 MiB, `save-patch`.'
      schema: {type: string}
      example: dcz, zstd
    AvailableDictionary:
      name: Available-Dictionary
      in: header
      description: >-
        The SHA-256 of content that the caller has, in base64 between colons. The reply is a delta
        against it if the player holds it too, and a delta is smaller.
      schema: {type: string}
    ContentEncoding:
      name: Content-Encoding
      in: header
      schema: {$ref: '#/components/schemas/Encoding'}
    SaveSha256:
      name: Save-Sha256
      in: header
      description: Checked against the plain bytes.
      schema: {$ref: '#/components/schemas/Sha256'}
    SaveUpload:
      name: Save-Upload
      in: header
      description: >-
        The hash of a finished upload, which stands in for the body, under this request's
        `Content-Type`. It gets a large manifest past a proxy's body limit.
      schema: {$ref: '#/components/schemas/Sha256'}
    TusResumable:
      name: Tus-Resumable
      in: header
      required: true
      schema: {type: string, const: 1.0.0}

  headers:
    ETag:
      required: true
      description: Changes with the version, and with a template that it links to. Weak on a compressed reply.
      schema: {type: string, pattern: '^(W/)?"[^"]+"$'}
    SaveRev:
      required: true
      description: The version's `rev`. Proxies leave this alone, unlike `ETag`.
      schema: {$ref: '#/components/schemas/Rev'}
    SaveProgress:
      description: Opaque. Changes with the player's progress and settings, and the game's document.
      schema: {type: string}
    SaveFormat:
      required: true
      schema: {$ref: '#/components/schemas/Format'}
    SaveSha256:
      required: true
      description: Of the whole file's plain bytes.
      schema: {$ref: '#/components/schemas/Sha256'}
    FinishedSha256:
      description: Once the upload is finished, the hash by which a manifest names it.
      schema: {$ref: '#/components/schemas/Sha256'}
    AcceptRanges:
      schema: {type: string, const: bytes}
    ContentEncoding:
      schema: {type: string, enum: [zstd, dcz, save-patch]}
    ContentRange:
      required: true
      schema: {type: string, pattern: '^bytes (\d+-\d+|\*)/\d+$'}
    RetryAfter:
      description: Seconds to wait. Sent with every 429 and 503.
      schema: {type: integer, format: int64, minimum: 1}
    WWWAuthenticate:
      description: Sent with every 401.
      schema: {type: string}
    TusResumable:
      required: true
      schema: {type: string, const: 1.0.0}
    UploadOffset:
      required: true
      description: The number of bytes that the server holds.
      schema: {type: integer, format: int64, minimum: 0}
    UploadLength:
      required: true
      schema: {type: integer, format: int64, minimum: 0}
    UploadExpires:
      required: true
      description: An HTTP date.
      schema: {type: string, pattern: ' GMT$'}

  requestBodies:
    Save:
      description: The save's bytes, which may be none. Any `Content-Type` will do.
      content:
        application/octet-stream:
          schema: {$ref: '#/components/schemas/Bytes'}
    Manifest:
      description: >-
        A manifest, alone or as the part `manifest` beside the parts that it names. Content that the
        player already holds needs only its `sha256`.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Manifest'}
          examples:
            restore:
              value: {base: 7-9f2c41d0, from: {version: 5}}
            copy:
              value: {from: {slot: quick, version: head}, label: Before the boss}
            settle_a_conflict:
              value: {base: 7-9f2c41d0, from: {version: 8}, resolves: [8]}
            new_game:
              value: {template: island}
        multipart/form-data:
          schema:
            type: object
            required: [manifest]
            properties:
              manifest: {$ref: '#/components/schemas/Manifest'}
            additionalProperties: {description: A file's bytes.}
          example:
            manifest: {base: 6-51aa07e3, files: [{path: world/map.dat, part: f0}]}
            f0: the bytes of map.dat

  responses:
    Healthy:
      description: It does.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, const: ok}
    ConsoleFile:
      description: A file of the console. It holds no data; the page calls this API for that.
      headers:
        Content-Security-Policy: {required: true, schema: {type: string}}
        Referrer-Policy: {required: true, schema: {type: string}}
      content: {text/html: {}, text/css: {}, text/javascript: {}, image/svg+xml: {}}
    SignedIn:
      description: Signed in.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/SignedIn'}
    Profile:
      description: The player.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Profile'}
    Game:
      description: The document, as it was sent. 201 if the game is new.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Game'}
    SlotList:
      description: A page of slots.
      headers:
        Save-Progress: {$ref: '#/components/headers/SaveProgress'}
        ETag: {$ref: '#/components/headers/ETag'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/SlotList'}
    VersionList:
      description: A page of versions. It ends early once it holds 20,000 files.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/VersionList'}
    TemplateList:
      description: The head of each template, whose `slot` is its name.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/TemplateList'}
    Version:
      description: The version.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Version'}
    Written:
      description: The head. It is the old one if the write held nothing new.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Version'}
    Created:
      description: The first version of a new slot; or, from a manifest, any new head.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Version'}
    KeptAside:
      description: >-
        Stored, but not as the head: as an open conflict (`conflict` is true), or as history because
        it lost on `playtime` or `progress`.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/KeptAside'}
    Deleted:
      description: Deleted.
      headers:
        ETag: {description: 'The tombstone''s `rev`, in quotes.', schema: {type: string}}
        Save-Rev:
          description: The tombstone's `rev`. Absent if a death left the head as it was.
          schema: {$ref: '#/components/schemas/Rev'}
    File:
      description: The file's bytes.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
        Save-Format: {$ref: '#/components/headers/SaveFormat'}
        Save-Sha256: {$ref: '#/components/headers/SaveSha256'}
        Accept-Ranges: {$ref: '#/components/headers/AcceptRanges'}
        Content-Encoding: {$ref: '#/components/headers/ContentEncoding'}
      content:
        application/octet-stream:
          schema: {$ref: '#/components/schemas/Bytes'}
    Files:
      description: >-
        For each file in the order asked, an 8-byte big-endian length and that many bytes: a
        `dcz` delta, which starts with `5e 2a 4d 18`, or else zstd frames.
      headers:
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
      content:
        application/octet-stream:
          schema: {$ref: '#/components/schemas/Bytes'}
    FileRange:
      description: The bytes asked for.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Save-Rev: {$ref: '#/components/headers/SaveRev'}
        Save-Format: {$ref: '#/components/headers/SaveFormat'}
        Save-Sha256: {$ref: '#/components/headers/SaveSha256'}
        Accept-Ranges: {$ref: '#/components/headers/AcceptRanges'}
        Content-Range: {$ref: '#/components/headers/ContentRange'}
      content:
        application/octet-stream:
          schema: {$ref: '#/components/schemas/Bytes'}
    NotModified:
      description: The caller's copy is current. A file's reply has the same `Save-` headers as a 200.
      headers:
        ETag: {$ref: '#/components/headers/ETag'}
        Accept-Ranges: {$ref: '#/components/headers/AcceptRanges'}
        Save-Progress: {$ref: '#/components/headers/SaveProgress'}
        Save-Rev: {schema: {$ref: '#/components/schemas/Rev'}}
        Save-Format: {schema: {$ref: '#/components/schemas/Format'}}
        Save-Sha256: {schema: {$ref: '#/components/schemas/Sha256'}}

    Problem:
      description: A problem.
      headers:
        WWW-Authenticate: {$ref: '#/components/headers/WWWAuthenticate'}
      content: &problem
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
    CommonProblem:
      description: |
        Any call may give these.

        - 400 `bad_request` (faulty HTTP), `invalid_json`, `unknown_field`, `invalid_field`,
          `invalid_name`, `invalid_encoding`, `invalid_multipart`
        - 401 `unauthorized`: the token is missing, unknown, expired or revoked
        - 403 `forbidden`, `banned`
        - 404 `not_found` (no such path), `player_not_found` (in `Save-Player`)
        - 405 `method_not_allowed`
        - 412 `stale_base`: a GET's `If-Match` is neither its `ETag` nor `*`
        - 413 `too_large`
        - 415 `unsupported_encoding`
        - 429 `rate_limited`: the player has eight transfers of over 16 MiB under way, or
          uploads that would come to over 512 MiB with this one
        - 500 `internal_error`; with a ticket, `provider_misconfigured`
        - 503 `unavailable`, `busy`, and with a ticket `provider_unavailable`: try again
        - 507 `storage_full`
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
        WWW-Authenticate: {$ref: '#/components/headers/WWWAuthenticate'}
        Allow: {description: Sent with a 405., schema: {type: string}}
      content: *problem
    RateLimited:
      description: '`rate_limited`: too many failures or sign-ups from this address.'
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content: *problem
    HiddenByPermadeath:
      description: '`permadeath`: the slot shows only its head and open conflicts.'
      content: *problem
    NoSuchVersion:
      description: >-
        `slot_not_found`, or `version_not_found`. If the caller once had that `rev` from the server,
        the server has lost it, and the caller should send the save again.
      content: *problem
    NoSuchFile:
      description: '`slot_not_found`, `version_not_found` or `file_not_found`.'
      content: *problem
    NoSuchTemplate:
      description: >-
        `game_not_found`, `slot_not_found` (a template is a slot of the game's), `version_not_found`,
        `file_not_found`, or `template_not_found` (a manifest's source).
      content: *problem
    WriteConflict:
      description: |
        - `format_downgrade`: the `format` is below the head's
        - `missing_content`: send the content that `missing` lists
        - `too_many_conflicts`: a slot holds 100 at most
        - `permadeath_fixed`: the flag can't change within a playthrough
        - `shared_file_in_use`: a template can't drop a file that a slot links to
        - `stale_key`: a later key of this stream was used, or the first reply is no longer kept
      content: *problem
    Gone:
      description: >-
        `version_gone` (thinned or purged, or with `"ended": true` of a dead run), or `slot_purged`
        (the run has ended, or the base was purged).
      content: *problem
    Changed:
      description: '`stale_base`: `If-Match` names another version.'
      content: *problem
    StaleBase:
      description: '`stale_base`: the slot has moved on to `head`. Nothing was stored.'
      content: *problem
    BaseRequired:
      description: '`slot_exists`: name a base. The problem carries `head`.'
      content: *problem
    OverLimit:
      description: '`too_large`, `quota_exceeded` or `too_many_slots`. Nothing was removed.'
      content: *problem
    UnsupportedEncoding:
      description: '`unsupported_encoding`'
      content: *problem
    Unprocessable:
      description: >-
        `checksum_mismatch`, `key_reused`, `invalid_link` (the template doesn't share that path), or
        `invalid_update` (with `pointer`).
      content: *problem
    BadRange:
      description: '`range_not_satisfiable`'
      headers:
        Content-Range: {$ref: '#/components/headers/ContentRange'}
      content: *problem
    Damaged:
      description: >-
        `content_damaged`. `sound_version` names the newest version that is intact. Damage late in a file
        of over 16 MiB first cuts a reply short of its `Content-Length`.
      content: *problem
    DamagedSource:
      description: '`content_damaged`: a file of the version or template to copy is known to be damaged.'
      content: *problem
    WrongTusVersion:
      description: '`tus_version`'
      headers:
        Tus-Version: {required: true, schema: {type: string, const: 1.0.0}}
      content: *problem

  schemas:
    Time: {type: string, format: date-time, pattern: Z$, examples: ['2027-01-02T03:04:05.678Z']}
    Sha256:
      type: string
      pattern: '^[0-9a-fA-F]{64}$'
      examples: [e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855]
    NextCursor: {type: [string, 'null']}
    Problem:
      type: object
      required: [type, title, status, code, detail]
      properties:
        type: {type: string, const: 'about:blank'}
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: Stable. Branch on this.}
        detail: {type: string, minLength: 1, description: 'The cause and the way out, for people.'}
        head:
          description: The slot's head or tombstone, or null if the slot doesn't exist.
          oneOf: [{$ref: '#/components/schemas/VersionSummary'}, {type: 'null'}]
        ended: {type: boolean, const: true, description: The version is of a dead run.}
        account: {type: string, format: uuid, description: 'The player whom a signed-out device had, unless that is a guest.'}
        missing: {type: array, items: {$ref: '#/components/schemas/Sha256'}}
        conflicts: {type: array, items: {$ref: '#/components/schemas/Rev'}}
        pointer: {type: string, description: A JSON Pointer into the request.}
        stats: {type: array, items: {$ref: '#/components/schemas/ProgressName'}}
        journals: {type: array, items: {$ref: '#/components/schemas/ProgressName'}}
        achievements: {type: array, items: {$ref: '#/components/schemas/ProgressName'}}
        retry_after: {type: integer, description: The same as `Retry-After`.}
        sound_version: {type: [string, 'null'], description: A `rev`.}
      examples:
        - type: about:blank
          title: Not Found
          status: 404
          code: slot_not_found
          detail: There is no save in the slot "quick" yet.

    GameId:
      type: string
      pattern: '^[A-Za-z0-9_-]{1,64}$'
      description: Case is ignored.
      examples: [default]
    DeviceKey:
      type: string
      minLength: 32
      description: A random secret that the device keeps. It signs that device in again.
    Username:
      type: string
      description: An email address will do. Case, Unicode form and outer spaces are ignored.
    Password: {type: string, description: 8 to 1024 bytes.}
    Device:
      type: object
      properties:
        while_banned:
          type: boolean
          description: Signs a banned player in too. Their token can only see, export and erase the account.
        game: {$ref: '#/components/schemas/GameId', description: 'By default, `default`.'}
        device_key: {$ref: '#/components/schemas/DeviceKey'}
        device: {type: string, description: 'A name to show, of up to 128 bytes.'}
        merge:
          type: boolean
          description: >-
            If `device_key` belongs to a guest, moves that guest's slots to the account. A name that
            both have becomes a conflict. The guest's other devices are signed out.
    SignIn:
      unevaluatedProperties: false
      allOf:
        - {$ref: '#/components/schemas/Device'}
        - type: object
          properties:
            username: {$ref: '#/components/schemas/Username'}
            password: {$ref: '#/components/schemas/Password'}
            pairing_code: {type: string}
            provider: {$ref: '#/components/schemas/ProviderName'}
            ticket: {$ref: '#/components/schemas/Ticket'}
            create:
              type: boolean
              description: If false, an unknown `device_key` or identity is refused and makes no new player.
            player_id:
              type: string
              format: uuid
              description: >-
                With only a `device_key`, the player whom the device had. If the key is unknown, but that
                player exists, the answer is `device_revoked`.
    Registration:
      unevaluatedProperties: false
      allOf:
        - {$ref: '#/components/schemas/Device'}
        - type: object
          required: [username, password]
          properties:
            username: {$ref: '#/components/schemas/Username'}
            password: {$ref: '#/components/schemas/Password'}
    PasswordReset:
      unevaluatedProperties: false
      allOf:
        - {$ref: '#/components/schemas/Device'}
        - type: object
          required: [username, recovery_code, password]
          properties:
            username: {$ref: '#/components/schemas/Username'}
            recovery_code: {type: string}
            password: {$ref: '#/components/schemas/Password'}
    Credentials:
      type: object
      additionalProperties: false
      required: [password]
      properties:
        username: {$ref: '#/components/schemas/Username'}
        password: {$ref: '#/components/schemas/Password'}
        old_password: {type: string}
        new_recovery_codes:
          type: boolean
          description: If true, the reply has new recovery codes, and the old ones stop working.
    ProviderName: {type: string, description: 'Up to 32 letters, digits, - and _, in any letter case.', examples: [steam]}
    Ticket:
      type: string
      maxLength: 16384
      description: An OpenID ID token, or the bytes from Steam's `GetAuthTicketForWebApi` in hex.
    Identity:
      type: object
      required: [provider, subject, linked_at]
      properties:
        provider: {$ref: '#/components/schemas/ProviderName'}
        subject: {type: string, description: The provider's id for the player.}
        linked_at: {$ref: '#/components/schemas/Time'}
    IdentityList:
      type: object
      required: [identities, next_cursor]
      properties:
        identities: {type: array, items: {$ref: '#/components/schemas/Identity'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    ProviderSettings:
      type: object
      required: [kind]
      properties:
        kind: {type: string, enum: [steam, oidc, google, apple, epic, epic_connect]}
        issuer: {type: string, description: 'For `oidc`, exactly as its tokens give it.'}
        audiences:
          type: array
          description: The game's client ids. All kinds but `steam` need them.
          items: {type: string}
        deployments:
          type: array
          description: The Epic deployments to accept. `epic_connect` needs them.
          items: {type: string}
        keys_url: {type: string, description: "The JWK set's address, in place of the issuer's own."}
        app_ids:
          type: array
          description: For `steam`, the game's and any demo's or playtest's.
          items: {type: integer, format: int64}
        identity: {type: string, description: 'What the game gives `GetAuthTicketForWebApi`; `saveslot` if left out.'}
        url: {type: string, description: "The address of Steam's `AuthenticateUserTicket`, in place of the partner API's."}
    ProviderRequest:
      unevaluatedProperties: false
      allOf:
        - {$ref: '#/components/schemas/ProviderSettings'}
        - type: object
          properties:
            secret:
              type: string
              description: Steam's publisher key. If it is left out and `url` is unchanged, the old one stays.
            keep_identities:
              type: boolean
              description: Confirms that a new issuer gives players the same ids as the old one.
    Provider:
      allOf:
        - {$ref: '#/components/schemas/ProviderSettings'}
        - type: object
          required: [name, has_secret]
          properties:
            name: {$ref: '#/components/schemas/ProviderName'}
            has_secret: {type: boolean}
    ProviderList:
      type: object
      required: [providers, next_cursor]
      properties:
        providers: {type: array, items: {$ref: '#/components/schemas/Provider'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    RecoveryCodes:
      type: array
      description: Shown only this once. Each resets the password one time.
      items: {type: string}
    Player:
      type: object
      required: [id, game, username, display_name, guest, created_at]
      properties:
        id: {type: string, format: uuid}
        game: {$ref: '#/components/schemas/GameId'}
        username: {type: [string, 'null']}
        display_name: {type: [string, 'null']}
        guest: {type: boolean, description: The player has no username and password.}
        created_at: {$ref: '#/components/schemas/Time'}
    SignedIn:
      type: object
      required: [token, session_id, player, created]
      properties:
        token: {type: string}
        session_id: {type: string}
        player: {$ref: '#/components/schemas/Player'}
        created: {type: boolean, description: This call made the player.}
        recovery_codes: {$ref: '#/components/schemas/RecoveryCodes'}
      examples:
        - token: an-opaque-secret
          session_id: 0b0f6d0e-3f0c-4c57-9a53-6f0f1f7a2c11
          created: true
          player:
            id: 5d1e8c7a-92b4-4f0e-8a3d-1c6b7e9f2a40
            game: default
            username: null
            display_name: null
            guest: true
            created_at: '2027-01-02T03:04:05.678Z'
    Profile:
      allOf:
        - {$ref: '#/components/schemas/Player'}
        - type: object
          required: [usage, limits]
          properties:
            name_locked: {type: boolean, description: Only an operator may change the display name.}
            usage:
              type: object
              required: [stored_bytes, upload_bytes, slots]
              properties:
                stored_bytes:
                  type: integer
                  format: int64
                  minimum: 0
                  description: 'Content at its first compressed size, plus metadata.'
                upload_bytes: {type: integer, format: int64, minimum: 0}
                slots: {type: integer, format: int64, minimum: 0}
            limits: {$ref: '#/components/schemas/Limits'}
    PairingCode:
      type: object
      required: [pairing_code, expires_at]
      properties:
        pairing_code: {type: string, pattern: '^[0-9A-Z]{4}-[0-9A-Z]{4}$', examples: [ABCD-EFGH]}
        expires_at: {$ref: '#/components/schemas/Time'}
    SessionList:
      type: object
      required: [sessions, next_cursor]
      properties:
        sessions: {type: array, items: {$ref: '#/components/schemas/Session'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    Session:
      type: object
      required: [id, device, current, created_at, last_seen, last_refused]
      properties:
        id: {type: string}
        device: {type: [string, 'null']}
        current: {type: boolean, description: The device that is asking.}
        created_at: {$ref: '#/components/schemas/Time'}
        last_seen: {$ref: '#/components/schemas/Time'}
        last_refused:
          type: [object, 'null']
          description: The last write that this device was refused.
          required: [at, slot, code, detail]
          properties:
            at: {$ref: '#/components/schemas/Time'}
            slot: {type: [string, 'null']}
            code: {type: string}
            detail: {type: string}

    Game:
      type: object
      additionalProperties: false
      properties:
        name: {type: string}
        strict: {type: boolean, description: Refuses stats that aren't defined.}
        settings: {$ref: '#/components/schemas/Settings'}
        stats: {type: object, additionalProperties: {$ref: '#/components/schemas/StatRules'}}
        achievements: {type: object, additionalProperties: {$ref: '#/components/schemas/AchievementRules'}}
        leaderboards: {type: object, additionalProperties: {$ref: '#/components/schemas/LeaderboardRules'}}
        display_names:
          type: object
          additionalProperties: false
          properties:
            refuse: {type: array, items: {type: string}, description: 'Words that no display name may hold, in any letter case or width.'}
            allow: {type: array, items: {type: string}, description: Longer words inside which those don't count.}
        limits: {$ref: '#/components/schemas/Limits'}
        history:
          type: object
          additionalProperties: false
          properties:
            versions: {type: integer, description: "The latest versions. By default, 10.", examples: [10]}
            hours: {type: integer, description: "Hours of play that keep their last. By default, 24.", examples: [24]}
            days: {type: integer, description: "Days of play that keep their last. By default, 30.", examples: [30]}
            displaced: {type: integer, description: "Displaced versions that are kept. By default, 20.", examples: [20]}
            displaced_days: {type: integer, description: "For how long they are. By default, 30.", examples: [30]}
      examples:
        - {name: Dungeon, limits: {stored_bytes: 104857600}, history: {versions: 25}}
    Limits:
      type: object
      additionalProperties: false
      properties:
        file_bytes: {type: integer, format: int64, description: "One file's plain bytes. By default, 268435456.", examples: [268435456]}
        stored_bytes: {type: integer, format: int64, description: "A player's quota. By default, 2147483648.", examples: [2147483648]}
        upload_bytes: {type: integer, format: int64, description: "Unfinished uploads. By default, 1073741824.", examples: [1073741824]}
        slots: {type: integer, format: int64, description: "A player's live slots. By default, 1000.", examples: [1000]}
        files: {type: integer, format: int64, description: "Files in a version. By default, 10000.", examples: [10000]}
        tombstones: {type: integer, format: int64, description: "A player's deleted slots. By default, 1000.", examples: [1000]}
        progress_rows: {type: integer, format: int64, description: "A player's stats and entries. By default, 10000.", examples: [10000]}
        token_idle_seconds: {type: integer, format: int64, description: "By default, 7776000.", examples: [7776000]}
        signups_per_hour: {type: integer, format: int64, description: "From one address. By default, 120.", examples: [120]}

    SlotName:
      type: string
      minLength: 1
      description: >-
        1 to 128 bytes of UTF-8 with no control character or `/`, and not `.` or `..`. Kept byte for
        byte, and case matters.
      examples: [quick]
    FilePath:
      type: string
      minLength: 1
      description: Up to 512 bytes of slot-like names joined by `/`, with no backslash.
      examples: [world/map.dat]
    Rev:
      type: string
      description: Opaque. It never repeats, even after the database is restored from a backup.
      examples: [7-9f2c41d0]
    VersionName:
      type: [string, integer]
      description: A version's number, its `rev`, or `head`.
    Base:
      type: [string, integer, 'null']
      description: >-
        The version that this write is based on. If that is an open conflict, the write replaces it
        as its branch's tip (202), unless it becomes the head by `on_conflict`. Under `reject`, a
        write that also has `resolves` is refused instead.
    OnConflict:
      type: string
      enum: [reject, keep, overwrite, playtime, progress]
      description: |
        What to do if the slot has moved on from the base. By default, `reject`.

        - `reject`: store nothing.
        - `keep`: store it beside the head as a conflict, until a write lists it in `resolves`.
        - `overwrite`: make it the head.
        - `playtime`, `progress`: the higher value is the head. A tie or a missing value is `keep`.
    Resolves:
      type: array
      description: The open conflicts that this write settles.
      items: {$ref: '#/components/schemas/VersionName'}
    Label: {type: [string, 'null'], description: Up to 512 bytes.}
    Build: {type: [string, 'null'], description: 'The game''s own version, in up to 128 bytes.'}
    Format:
      type: integer
      minimum: 0
      maximum: 2147483647
      description: >-
        The game's save-format number, 0 by default. A write below the head's is refused, or is a conflict under
        `keep`.
    Measure:
      type: [number, 'null']
      minimum: 0
      maximum: 9007199254740992
      description: In any unit that the game likes.
    Meta:
      type: object
      additionalProperties: true
      description: The game's own JSON, of up to 16 KiB. Its numbers come back unchanged.
    PlayedAt: {type: [string, 'null'], format: date-time, description: For display only.}
    Playthrough:
      type: string
      pattern: '^[A-Za-z0-9_-]{1,64}$'
      description: >-
        Names a line of saves from one "new game", within a slot. A write may make one up, other than
        `none` or `base`. Without one, the server infers it.
      examples: [3f9c2a71d04b]
    Permadeath:
      type: boolean
      description: >-
        Fixed by a playthrough's first save. Its player sees only the head and open conflicts, and can
        neither restore nor copy it.
    AllowDowngrade: {type: boolean, description: Lets `format` go down.}
    Encoding:
      type: string
      enum: [identity, zstd, dcz, save-patch]
      description: >-
        `dcz` is RFC 9842's framing of a zstd delta against content that the player holds. It applies
        to files of up to 16 MiB. `save-patch` is a delta of up to 16 MiB between files of any size:
        the bytes `5f 2a 4d 18 20 00 00 00`, the base's SHA-256, and one zstd frame, with a window of
        up to 2 MiB, of steps. A step is three big-endian numbers (how many new bytes, in 4 bytes; how
        many to copy from the base after them, in 4; from what offset, in 8) and then the new bytes.
        Past the first 16, steps must average 32 bytes of result.
    Manifest:
      type: object
      description: >-
        Has one of `files`, `from` and `template`. With the last two, fields that aren't given come
        from the source.
      additionalProperties: false
      properties:
        base: {$ref: '#/components/schemas/Base'}
        on_conflict: {$ref: '#/components/schemas/OnConflict'}
        resolves: {$ref: '#/components/schemas/Resolves'}
        label: {$ref: '#/components/schemas/Label'}
        format: {$ref: '#/components/schemas/Format'}
        build: {$ref: '#/components/schemas/Build'}
        playtime: {$ref: '#/components/schemas/Measure'}
        progress: {$ref: '#/components/schemas/Measure'}
        meta: {$ref: '#/components/schemas/Meta'}
        played_at: {$ref: '#/components/schemas/PlayedAt'}
        playthrough: {$ref: '#/components/schemas/Playthrough'}
        permadeath: {$ref: '#/components/schemas/Permadeath'}
        allow_downgrade: {$ref: '#/components/schemas/AllowDowngrade'}
        files:
          type: array
          description: No path is repeated, or is a folder of another. It may be empty only with `since`.
          items: {$ref: '#/components/schemas/ManifestEntry'}
        empty_folders: {$ref: '#/components/schemas/EmptyFolders'}
        since:
          $ref: '#/components/schemas/VersionName'
          description: >-
            A version of this slot, with no shared files. The new one has its files, but for those in
            `files` and `removed`. The reply may list its files in the same way.
        removed: {type: array, items: {$ref: '#/components/schemas/FilePath'}}
        from:
          type: object
          description: Restores a version, or copies one from another slot. Crosses the format fence.
          additionalProperties: false
          required: [version]
          properties:
            slot: {$ref: '#/components/schemas/SlotName'}
            version: {$ref: '#/components/schemas/VersionName'}
        updates: {$ref: '#/components/schemas/Updates'}
        template: {$ref: '#/components/schemas/SlotName'}
    ManifestEntry:
      type: object
      additionalProperties: false
      required: [path]
      properties:
        path: {$ref: '#/components/schemas/FilePath'}
        part: {type: string, description: The multipart part that holds the bytes.}
        sha256:
          $ref: '#/components/schemas/Sha256'
          description: 'With `part`, a checksum. Without, content that the player holds.'
        encoding: {$ref: '#/components/schemas/Encoding'}
        shared:
          type: boolean
          description: >-
            In a slot, keeps the link to the template's file. In a template, lets slots link to it.
        name: {$ref: '#/components/schemas/RealName'}
        modified_us: {$ref: '#/components/schemas/ModifiedUs'}
        read_only: {type: boolean}
        executable: {type: boolean}
    Bytes: {type: string, format: binary, contentMediaType: application/octet-stream}
    RealName:
      type: string
      maxLength: 12288
      description: A path as the device has it, in the client's own encoding. The server never uses it.
    ModifiedUs:
      type: integer
      format: int64
      minimum: -9007199254740992
      maximum: 9007199254740992
      description: Microseconds since 1970. A change of this alone makes no version.
    EmptyFolders:
      type: array
      description: >-
        A write with neither this nor any file's `name`, `modified_us`, `read_only` or `executable`
        keeps those of its base. A file that the base lacks keeps those that it last had.
      items: {$ref: '#/components/schemas/RealName'}
    Batch:
      type: object
      additionalProperties: false
      required: [requests]
      properties:
        requests:
          type: array
          maxItems: 64
          items:
            type: object
            additionalProperties: false
            required: [method, target]
            properties:
              method: {type: string}
              target: {type: string, pattern: '^/v1/slots/', description: 'The path and query, escaped as in a URL.'}
              headers:
                type: object
                maxProperties: 32
                additionalProperties: {type: string}
                description: 'Any but `Authorization` and `Save-Player`.'
              body: {type: string, contentEncoding: base64}
      examples:
        - requests:
            - {method: GET, target: /v1/slots/quick}
            - {method: PUT, target: /v1/slots/notes, body: aGVsbG8=}
    BatchReplies:
      type: object
      required: [replies]
      properties:
        replies:
          type: array
          items:
            type: [object, 'null']
            description: >-
              Null if the request was not run, and should be sent alone: it is costly (a file over
              1 MiB, say), or those before it took half a second or gave 4 MiB.
            required: [status, headers, body]
            properties:
              status: {type: integer}
              headers: {type: object, additionalProperties: {type: string}}
              body: {type: string, contentEncoding: base64}
    FileSelection:
      type: object
      additionalProperties: false
      required: [files]
      properties:
        files:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [path]
            properties:
              path: {$ref: '#/components/schemas/FilePath'}
              dictionary:
                $ref: '#/components/schemas/Sha256'
                description: 'Content that the caller has, to base a delta on.'
      examples:
        - files: [{path: world/map.dat}, {path: cover.png}]
    VersionSummary:
      type: object
      required: [slot, version, rev, parent, saved_at, played_at, device, label, format, build,
                 playtime, progress, meta, size, pinned, permadeath, conflict, deleted, ancestor,
                 template, template_rev, playthrough]
      properties:
        slot: {$ref: '#/components/schemas/SlotName'}
        version: {type: integer, minimum: 1, description: 'Counts up, also across a delete.'}
        rev: {$ref: '#/components/schemas/Rev'}
        parent: {type: [string, 'null'], description: The `rev` that this one followed.}
        playthrough: {$ref: '#/components/schemas/Playthrough'}
        saved_at: {$ref: '#/components/schemas/Time'}
        played_at: {$ref: '#/components/schemas/PlayedAt'}
        device: {type: [string, 'null'], description: The device that wrote it.}
        label: {$ref: '#/components/schemas/Label'}
        format: {$ref: '#/components/schemas/Format'}
        build: {$ref: '#/components/schemas/Build'}
        playtime: {$ref: '#/components/schemas/Measure'}
        progress: {$ref: '#/components/schemas/Measure'}
        meta: {$ref: '#/components/schemas/Meta'}
        size: {type: integer, format: int64, minimum: 0, description: The plain bytes of all its files.}
        pinned: {type: boolean}
        permadeath: {type: boolean, description: 'On a tombstone, that it is the death of its playthrough.'}
        ended_at:
          $ref: '#/components/schemas/Time'
          description: Only on the last version of a dead run, which operators alone see.
        conflict: {type: boolean, description: This is an open conflict.}
        deleted: {type: boolean, description: This is a tombstone.}
        ancestor:
          type: [string, 'null']
          description: 'For an open conflict, the `rev` that both sides came from, if it is held.'
        template: {type: [string, 'null'], description: The template that it links to.}
        template_rev: {type: [string, 'null'], description: That template's current `rev`.}
    Version:
      allOf:
        - {$ref: '#/components/schemas/VersionSummary'}
        - type: object
          required: [files]
          properties:
            files:
              type: array
              description: In the byte order of their paths.
              items:
                type: object
                required: [path, size, sha256]
                properties:
                  path: {$ref: '#/components/schemas/FilePath'}
                  size: {type: integer, format: int64, minimum: 0}
                  sha256: {$ref: '#/components/schemas/Sha256'}
                  shared: {type: boolean, const: true}
                  name: {$ref: '#/components/schemas/RealName'}
                  modified_us: {$ref: '#/components/schemas/ModifiedUs'}
                  read_only: {type: boolean}
                  executable: {type: boolean}
            empty_folders: {$ref: '#/components/schemas/EmptyFolders'}
            since:
              $ref: '#/components/schemas/Rev'
              description: Only if the request had `since`. `files` then has only what differs from that version.
            removed:
              type: array
              description: With `since`, the paths which that version has and this one lacks.
              items: {$ref: '#/components/schemas/FilePath'}
            updates:
              $ref: '#/components/schemas/UpdateResult'
              description: In the reply to a write that carried them.
      examples:
        - slot: quick
          version: 7
          rev: 7-9f2c41d0
          parent: 6-51aa07e3
          playthrough: 3f9c2a71d04b
          saved_at: '2027-01-02T03:04:05.678Z'
          played_at: null
          device: Deck
          label: Hong Kong, 1860
          format: 3
          build: 1.4.2
          playtime: 5400
          progress: 42
          meta: {}
          size: 0
          pinned: false
          permadeath: false
          conflict: false
          deleted: false
          ancestor: null
          template: null
          template_rev: null
          files:
            - path: save
              size: 0
              sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    KeptAside:
      allOf:
        - {$ref: '#/components/schemas/Version'}
        - type: object
          required: [head]
          properties:
            head: {$ref: '#/components/schemas/VersionSummary'}
    SlotList:
      type: object
      required: [slots, next_cursor]
      properties:
        slots:
          type: array
          items:
            allOf:
              - {$ref: '#/components/schemas/VersionSummary'}
              - type: object
                required: [conflicts]
                properties:
                  conflicts: {type: integer, format: int64, minimum: 0, description: How many are open.}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    VersionList:
      type: object
      required: [versions, next_cursor]
      properties:
        versions: {type: array, items: {$ref: '#/components/schemas/Version'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    TemplateList:
      type: object
      required: [templates, next_cursor]
      properties:
        templates: {type: array, items: {$ref: '#/components/schemas/Version'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}

    ProgressName:
      type: string
      description: 1 to 128 bytes. Outer spaces are dropped.
      examples: [kills]
    Scope:
      type: [string, integer, 'null']
      description: 'A character, a mode or a level.'
    Value:
      type: number
      description: 'Exact: any 64-bit integer, or a decimal kept to six places.'
    Updates:
      type: object
      additionalProperties: false
      properties:
        stats: {type: array, items: {$ref: '#/components/schemas/StatUpdate'}}
        unlock: {type: array, items: {$ref: '#/components/schemas/ProgressName'}}
        journal: {type: array, items: {$ref: '#/components/schemas/JournalEntry'}}
      examples:
        - stats: [{name: kills, scope: wizard, add: 3}]
          unlock: [secret_exit]
          journal: [{name: bestiary, entry: goblin, state: new}]
    StatUpdate:
      type: object
      description: Has one of `add`, `set`, `max` and `min`.
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/ProgressName'}
        scope: {$ref: '#/components/schemas/Scope'}
        add: {$ref: '#/components/schemas/Value'}
        set: {$ref: '#/components/schemas/Value'}
        max: {$ref: '#/components/schemas/Value'}
        min: {$ref: '#/components/schemas/Value'}
    SeriesUpdates:
      type: object
      additionalProperties: false
      required: [series]
      properties:
        series:
          type: object
          description: The request holds the series' updates `first` to `last`, which count from 1.
          additionalProperties: false
          required: [id, first, last]
          properties:
            id: {type: string, format: uuid, description: 'Random, and shown to nobody.'}
            first: {type: integer, format: int64, minimum: 1}
            last: {type: integer, format: int64, minimum: 1}
            may_skip: {type: boolean, description: Apply it even if earlier updates are missing.}
            not_before_ms: {$ref: '#/components/schemas/Milliseconds', description: No update was made before this time.}
            as_of_ms: {$ref: '#/components/schemas/Milliseconds', description: 'The time that ages count back from, if not now.'}
            settings_age_ms: {$ref: '#/components/schemas/Milliseconds'}
            offer_of: {type: string, maxLength: 64, description: Names the lost player whose values are offered.}
            includes:
              type: array
              description: >-
                The updates that the offered values include. Without it, or if one of them has counted
                already, the values that would be summed are left out.
              maxItems: 10000
              items: {$ref: '#/components/schemas/IncludedSeries'}
            unless_key: {type: string, description: 'If this Idempotency-Key was used, only move the mark.'}
        stats: {type: array, items: {$ref: '#/components/schemas/SeriesStatUpdate'}}
        unlock: {type: array, items: {$ref: '#/components/schemas/ProgressName'}}
        journal: {type: array, items: {$ref: '#/components/schemas/JournalEntry'}}
        settings: {$ref: '#/components/schemas/Settings', description: A merge patch.}
    IncludedSeries:
      type: object
      description: A series' updates up to `mark`. `first` and `stats` may describe the request that ended there.
      additionalProperties: false
      required: [id, mark]
      properties:
        id: {type: string, format: uuid}
        mark: {type: integer, format: int64, minimum: 1}
        first: {type: integer, format: int64, minimum: 1}
        stats:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [value]
            properties:
              value: {$ref: '#/components/schemas/Value'}
              times: {type: integer, minimum: 0, maximum: 10000, default: 1}
    SeriesStatUpdate:
      type: object
      description: Has one of `add`, `set`, `max`, `min` and `offer`.
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/ProgressName'}
        scope: {$ref: '#/components/schemas/Scope'}
        add: {$ref: '#/components/schemas/Value'}
        set: {$ref: '#/components/schemas/Value'}
        max: {$ref: '#/components/schemas/Value'}
        min: {$ref: '#/components/schemas/Value'}
        offer: {$ref: '#/components/schemas/Value', description: The value of a player whom the server lost.}
        operation: {type: string, enum: [add, set, max, min], description: 'For an offer, the only operation that has updated the stat.'}
        seen_ms: {$ref: '#/components/schemas/Milliseconds', description: 'For an offer, when the server gave that value.'}
        times: {type: integer, minimum: 0, maximum: 10000, default: 1, description: How many updates it sums up.}
        age_ms: {$ref: '#/components/schemas/Milliseconds', description: How long ago the last of them was made.}
    Milliseconds: {type: integer, format: int64, minimum: 0, description: 'An age, or a time since 1970 on the server''s clock.'}
    ProgressSnapshot:
      type: object
      required: [now_ms, marks, latest_marks, operations, stats, rules, unlocked, titles, journals, settings, defaults]
      properties:
        now_ms: {$ref: '#/components/schemas/Milliseconds'}
        marks:
          type: array
          description: For each series that was asked about, the last update applied, or 0.
          items: {type: integer, format: int64}
        latest_marks:
          type: object
          description: The marks of the player's 32 latest series, by id, for an offer's `includes`.
          additionalProperties: {type: integer, format: int64}
        operations:
          type: object
          description: The stats that only `set`, only `max` or only `min` has updated.
          additionalProperties: {type: string, enum: [set, max, min]}
        stats:
          type: object
          description: Each stat's value in each scope. The empty scope is none.
          additionalProperties: {type: object, additionalProperties: {$ref: '#/components/schemas/Value'}}
        rules:
          type: object
          description: For each defined stat, what it takes to foresee the effect of an update.
          additionalProperties:
            type: object
            properties:
              total: {type: string, enum: [sum, max, min]}
              default: {$ref: '#/components/schemas/Value'}
              targets:
                type: object
                description: >-
                  The bounds of the locked achievements' conditions, by scope: each `at_most`, then each
                  `at_least`, lowest first. The empty scope is the total. One has an `id` only if reaching
                  it is all that a visible achievement asks.
                additionalProperties:
                  type: array
                  items:
                    type: object
                    properties:
                      id: {$ref: '#/components/schemas/ProgressName'}
                      at_least: {$ref: '#/components/schemas/Value'}
                      at_most: {$ref: '#/components/schemas/Value'}
        defaults: {type: object, description: The settings that the player has not chosen., additionalProperties: {type: boolean}}
        unlocked: {type: object, description: Includes those that wait for a definition., additionalProperties: {type: boolean}}
        titles: {type: object, description: The names of visible achievements., additionalProperties: {type: string}}
        journals:
          type: object
          additionalProperties: {type: object, additionalProperties: {$ref: '#/components/schemas/JournalState'}}
        settings: {$ref: '#/components/schemas/Settings'}
    JournalEntry:
      type: object
      additionalProperties: false
      required: [name, entry]
      properties:
        name: {$ref: '#/components/schemas/ProgressName'}
        entry: {$ref: '#/components/schemas/ProgressName'}
        state: {$ref: '#/components/schemas/JournalState'}
    JournalState: {type: string, enum: [new, seen], description: An entry only moves forward.}
    UpdateResult:
      type: object
      required: [stats, unlocked, discovered]
      properties:
        stats: {type: array, items: {$ref: '#/components/schemas/UpdatedStat'}}
        unlocked: {type: array, items: {$ref: '#/components/schemas/ProgressName'},
                   description: What this call unlocked.}
        discovered: {type: array, items: {$ref: '#/components/schemas/JournalEntry'}}
        refused:
          type: array
          description: In a series, the items that were left out, in whole or in part.
          items:
            type: object
            required: [pointer, code, detail, applied]
            properties:
              pointer: {type: string}
              code: {type: string, enum: [invalid_update, not_defined], description: What is not defined applies once it is.}
              detail: {type: string}
              applied: {type: integer, description: How many of its `times` count.}
        series:
          type: object
          required: [mark, made_ms, now_ms]
          properties:
            mark: {type: integer, format: int64, description: 'The last update applied. If it is not `last`, go on from there.'}
            made_ms: {$ref: '#/components/schemas/Milliseconds', description: When that update was made.}
            now_ms: {$ref: '#/components/schemas/Milliseconds'}
    UpdatedStat:
      type: object
      required: [name, scope, value]
      properties:
        name: {$ref: '#/components/schemas/ProgressName'}
        scope: {type: [string, 'null']}
        value: {$ref: '#/components/schemas/Value'}
    Stats:
      type: object
      required: [stats]
      properties:
        stats: {type: object, additionalProperties: {$ref: '#/components/schemas/Stat'}}
      examples:
        - stats: {kills: {total: 9, scopes: {wizard: 3, elf: 6}}}
    Stat:
      type: object
      required: [total, scopes]
      properties:
        total: {$ref: '#/components/schemas/Value'}
        scopes: {type: object, additionalProperties: {$ref: '#/components/schemas/Value'}}
    Achievements:
      type: object
      required: [achievements]
      properties:
        achievements: {type: array, items: {$ref: '#/components/schemas/Achievement'}}
    Achievement:
      type: object
      description: Until it is unlocked, a hidden one shows nothing, and only an operator sees its real id.
      required: [id, name, description, hidden, unlocked_at, progress, rarity]
      properties:
        id: {$ref: '#/components/schemas/ProgressName'}
        name: {type: [string, 'null']}
        description: {type: [string, 'null']}
        hidden: {type: boolean}
        unlocked_at: {type: [string, 'null'], format: date-time}
        progress:
          type: [object, 'null']
          description: The count of a lone `at_least` condition, or else the conditions met of all.
          required: [value, target]
          properties:
            value: {$ref: '#/components/schemas/Value'}
            target: {$ref: '#/components/schemas/Value'}
        rarity: {type: [number, 'null'], minimum: 0, maximum: 1, description: The share who have it.}
    Journals:
      type: object
      required: [journals]
      properties:
        journals:
          type: object
          additionalProperties:
            type: object
            additionalProperties: {$ref: '#/components/schemas/JournalState'}
      examples:
        - journals: {bestiary: {goblin: new}}
    Settings:
      type: object
      additionalProperties: true
      description: 'Up to 64 KiB of JSON, 16 levels deep.'
      examples: [{music: false}]
    SettingsReply:
      type: object
      required: [settings]
      properties:
        settings: {$ref: '#/components/schemas/Settings'}
    Leaderboard:
      type: object
      required: [id, period, complete, entries, me, next_cursor]
      properties:
        id: {$ref: '#/components/schemas/ProgressName'}
        period:
          type: [object, 'null']
          required: [start, end]
          properties:
            start: {$ref: '#/components/schemas/Time'}
            end: {$ref: '#/components/schemas/Time'}
        complete: {type: boolean, description: False while a new board is being filled.}
        entries: {type: array, items: {$ref: '#/components/schemas/Standing'}}
        me: {oneOf: [{$ref: '#/components/schemas/Standing'}, {type: 'null'}]}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    Standing:
      type: object
      required: [rank, estimated, player, value]
      properties:
        rank: {type: integer, format: int64, minimum: 1, description: A tie goes to whoever got there first.}
        estimated: {type: boolean, description: 'Ranks are exact in the first 10,000.'}
        player:
          type: object
          required: [id, display_name]
          properties:
            id: {type: string, format: uuid}
            display_name: {type: string, description: 'For a player with none, a stand-in such as "Player 3adfed1a".'}
        value: {$ref: '#/components/schemas/Value'}
        identity: {$ref: '#/components/schemas/FriendIdentity', description: 'Among friends, the one that was asked for.'}
        external_id: {type: string, description: Likewise.}
    Friends:
      type: object
      description: Those who aren't players of the game, or aren't on the board, are left out.
      additionalProperties: false
      properties:
        players: {type: array, maxItems: 2000, items: {type: string, format: uuid}}
        identities: {type: array, maxItems: 2000, items: {$ref: '#/components/schemas/FriendIdentity'}}
        external_ids: {type: array, maxItems: 2000, items: {type: string}}
      examples:
        - identities: [{provider: steam, subject: '76561197960287930'}]
    FriendIdentity:
      type: object
      additionalProperties: false
      required: [provider, subject]
      properties:
        provider: {type: string}
        subject: {type: string}
    StatRules:
      type: object
      additionalProperties: false
      properties:
        min: {$ref: '#/components/schemas/Value'}
        max: {$ref: '#/components/schemas/Value'}
        max_change: {$ref: '#/components/schemas/Value'}
        default: {$ref: '#/components/schemas/Value'}
        increment_only: {type: boolean}
        server_only: {type: boolean, description: Only an operator may change it.}
        total: {type: string, examples: [sum, max, min], description: "`sum` (the default), `max` or `min`, in any letter case."}
    AchievementRules:
      type: object
      description: With `when`, only the server unlocks it, once all of the conditions hold.
      additionalProperties: false
      properties:
        name: {type: string}
        description: {type: string}
        hidden: {type: boolean}
        when: {type: array, items: {$ref: '#/components/schemas/Condition'}}
    Condition:
      type: object
      description: Has one of `stat` (its total, if there is no scope), `achievement` and `journal`.
      additionalProperties: false
      properties:
        stat: {$ref: '#/components/schemas/ProgressName'}
        scope: {$ref: '#/components/schemas/Scope'}
        achievement: {$ref: '#/components/schemas/ProgressName'}
        journal: {$ref: '#/components/schemas/ProgressName'}
        state: {type: string, examples: [new, seen], description: "`new` or `seen`, in any letter case."}
        at_least: {$ref: '#/components/schemas/Value'}
        at_most: {$ref: '#/components/schemas/Value'}
    LeaderboardRules:
      type: object
      additionalProperties: false
      required: [stat]
      properties:
        name: {type: string}
        stat: {$ref: '#/components/schemas/ProgressName'}
        scope: {$ref: '#/components/schemas/Scope'}
        order: {type: string, examples: [desc, asc], description: "`desc` (the default) or `asc`, in any letter case."}
        reset:
          type: string
          examples: [never, daily, weekly, monthly]
          description: "`never` (the default), `daily`, `weekly` or `monthly`, in any letter case."

    GameList:
      type: object
      required: [games, next_cursor]
      properties:
        games: {type: array, items: {$ref: '#/components/schemas/GameSummary'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    GameSummary:
      type: object
      required: [id, name, players]
      properties:
        id: {$ref: '#/components/schemas/GameId'}
        name: {type: [string, 'null']}
        players: {type: integer, format: int64}
        deleting: {type: boolean}
    Totals:
      type: object
      required: [players, slots, saves, stored_bytes, conflicts]
      properties:
        players: {type: integer, format: int64}
        slots: {type: integer, format: int64}
        saves: {type: integer, format: int64}
        stored_bytes: {type: integer, format: int64}
        conflicts: {type: integer, format: int64}
    Overview:
      allOf:
        - {$ref: '#/components/schemas/Totals'}
        - type: object
          required: [as_of, days, backups]
          properties:
            as_of: {type: [string, 'null'], format: date-time}
            days: {type: array, items: {$ref: '#/components/schemas/DayTotals'}}
            backups: {$ref: '#/components/schemas/Backups'}
    Backups:
      type: object
      description: Of the whole database. An age is null if there has been nothing.
      required: [backup_age_seconds, log_age_seconds, log_shipping]
      properties:
        backup_age_seconds: {type: [integer, 'null'], format: int64}
        log_age_seconds: {type: [integer, 'null'], format: int64, description: Since the log was last shipped.}
        log_shipping:
          type: string
          enum: ['off', working, failing]
          description: While it is `off`, nothing leaves the database's machine by itself.
    DayTotals:
      allOf:
        - {$ref: '#/components/schemas/Totals'}
        - type: object
          required: [day, new_saves]
          properties:
            day: {type: string, format: date}
            new_saves: {type: integer, format: int64, description: 'Written on this day, also by players since erased.'}
    GameStats:
      type: object
      required: [as_of, stats]
      properties:
        as_of: {type: [string, 'null'], format: date-time}
        stats: {type: object, additionalProperties: {$ref: '#/components/schemas/GameStat'}}
    GameStat:
      type: object
      required: [total, players]
      properties:
        total: {type: number}
        players: {type: integer, format: int64}
    KeyRequest:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
        kind: {type: string, enum: [admin, metrics], description: "By default, `admin`."}
      examples:
        - {name: laptop}
    ServerKeyRequest:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string}
      examples:
        - {name: back end}
    Key:
      type: object
      required: [id, name, kind, game, created_at]
      properties:
        id: {type: string}
        name: {type: string}
        kind: {type: string, enum: [admin, metrics, server]}
        game: {type: [string, 'null']}
        created_at: {$ref: '#/components/schemas/Time'}
    NewKey:
      allOf:
        - {$ref: '#/components/schemas/Key'}
        - type: object
          required: [token]
          properties:
            token: {type: string, description: Shown only this once.}
    KeyList:
      type: object
      required: [keys, next_cursor]
      properties:
        keys: {type: array, items: {$ref: '#/components/schemas/Key'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    AuditList:
      type: object
      required: [entries, next_cursor]
      properties:
        entries: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    AuditEntry:
      type: object
      description: Erasing a player makes `player_id`, `target` and `detail` null.
      required: [id, at, key, key_id, game, player_id, player_name, action, summary, target, detail]
      properties:
        id: {type: integer}
        at: {$ref: '#/components/schemas/Time'}
        key: {type: string, description: The key's name.}
        key_id: {type: [string, 'null'], description: Tells keys of one name apart.}
        game: {type: [string, 'null']}
        player_id: {type: [string, 'null']}
        player_name: {$ref: '#/components/schemas/PlayerName'}
        action: {type: string, examples: ['PUT /v1/slots/{slot}']}
        summary: {type: string, description: The action in words., examples: [Wrote a save]}
        target: {type: [string, 'null'], examples: [/v1/slots/quick]}
        detail: {type: [object, 'null']}
    PlayerName:
      type: [string, 'null']
      description: The player's present display name, or else their username, external id or stand-in name.
    PlayerRecord:
      allOf:
        - {$ref: '#/components/schemas/Player'}
        - type: object
          required: [banned, external_id, identities, last_seen, stored_bytes, slots, conflicts]
          properties:
            banned: {type: boolean}
            hidden: {type: boolean, description: From leaderboards.}
            name_locked: {type: boolean}
            external_id: {type: [string, 'null']}
            identities: {type: array, items: {$ref: '#/components/schemas/Identity'}}
            last_seen: {type: [string, 'null'], format: date-time}
            stored_bytes: {type: integer, format: int64}
            slots: {type: integer, format: int64}
            conflicts: {type: integer, format: int64}
    PlayerRecordList:
      type: object
      required: [players, next_cursor]
      properties:
        players: {type: array, items: {$ref: '#/components/schemas/PlayerRecord'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    PlayerChange:
      type: object
      additionalProperties: false
      properties:
        banned: {type: boolean}
        hidden: {type: boolean, description: From leaderboards. Nothing else changes for the player.}
        display_name: {type: [string, 'null']}
        name_locked: {type: boolean, description: Only an operator may then change the display name.}
        external_id: {type: [string, 'null']}
      examples:
        - {banned: true}
    ExternalSignIn:
      type: object
      additionalProperties: false
      required: [external_id]
      properties:
        external_id: {type: string}
        device: {type: string}
        device_key: {$ref: '#/components/schemas/DeviceKey'}
        merge: {type: boolean}
      examples:
        - {external_id: 'store:1234'}
    StatValue:
      type: object
      additionalProperties: false
      required: [value]
      properties:
        value: {$ref: '#/components/schemas/Value'}
      examples:
        - {value: 640}
    RollbackRequest:
      type: object
      description: Needs `build` or `since`.
      additionalProperties: false
      properties:
        build: {type: string}
        since: {type: string, format: date-time}
        until: {type: string, format: date-time}
      examples:
        - {build: 1.4.3}
    Rollback:
      type: object
      required: [id, build, since, until, state, created_at, players_total, players_seen, slots]
      properties:
        id: {type: integer}
        build: {type: [string, 'null']}
        since: {type: [string, 'null'], format: date-time}
        until: {type: [string, 'null'], format: date-time}
        state: {type: string, enum: [planning, planned, applying, done, cancelled]}
        created_at: {$ref: '#/components/schemas/Time'}
        players_total: {type: integer, format: int64}
        players_seen: {type: integer, format: int64}
        slots:
          type: object
          description: How many slots have each outcome.
          propertyNames: {$ref: '#/components/schemas/RollbackOutcome'}
          additionalProperties: {type: integer, format: int64}
    RollbackOutcome:
      type: string
      enum: [planned, restored, moved_on, no_earlier_version, refused]
    RollbackList:
      type: object
      required: [rollbacks, next_cursor]
      properties:
        rollbacks: {type: array, items: {$ref: '#/components/schemas/Rollback'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    RollbackSlotList:
      type: object
      required: [slots, next_cursor]
      properties:
        slots: {type: array, items: {$ref: '#/components/schemas/RollbackSlot'}}
        next_cursor: {$ref: '#/components/schemas/NextCursor'}
    RollbackSlot:
      type: object
      required: [player_id, player_name, slot, bad_rev, good_rev, outcome, detail]
      properties:
        player_id: {type: string, format: uuid}
        player_name: {$ref: '#/components/schemas/PlayerName'}
        slot: {$ref: '#/components/schemas/SlotName'}
        bad_rev: {$ref: '#/components/schemas/Rev'}
        good_rev: {type: [string, 'null']}
        outcome: {$ref: '#/components/schemas/RollbackOutcome'}
        detail: {type: [string, 'null']}
