extends: [recommended-strict]
rules:
  # Every operation has a `default` response, which lists the problems that any call may give.
  operation-4xx-response: off
  # /console only redirects, to /console/.
  operation-2xx-response: off
  no-path-trailing-slash: off
  no-invalid-media-type-examples: {severity: error, allowAdditionalProperties: true}
  no-invalid-parameter-examples: error
  no-invalid-schema-examples: {severity: error, allowAdditionalProperties: true}
