rules:
  - id: js-command-injection
    message: Request data reaches a shell command. Use execFile or spawn with an array of arguments.
    severity: ERROR
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-78] }
    mode: taint
    pattern-sources: &request
      - patterns:
          - pattern: $REQUEST.$PART
          - metavariable-regex: { metavariable: $REQUEST, regex: "^(req|request)$" }
          - metavariable-regex: { metavariable: $PART, regex: "^(query|body|params|headers|cookies)$" }
    pattern-sanitizers: &numbers
      - pattern: Number(...)
      - pattern: parseInt(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: child_process.exec($COMMAND, ...)
              - pattern: child_process.execSync($COMMAND, ...)
              - pattern: require('child_process').exec($COMMAND, ...)
              - pattern: exec($COMMAND, ...)
              - pattern: execSync($COMMAND, ...)
          - focus-metavariable: $COMMAND

  - id: js-code-injection
    message: Request data is run as code. Parse it as data instead, for example with JSON.parse.
    severity: ERROR
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-95] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers: *numbers
    pattern-sinks:
      - pattern: eval(...)
      - pattern: new Function(...)

  - id: js-sql-injection
    message: Request data is part of the text of a query. Pass it as a parameter.
    severity: ERROR
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-89] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers:
      - pattern: Number(...)
      - pattern: parseInt(...)
      - pattern: $DB.escape(...)
      - pattern: "({ ..., values: $VALUES })"
    pattern-sinks:
      - patterns:
          - pattern: $DB.$METHOD($SQL, ...)
          - metavariable-regex: { metavariable: $METHOD, regex: '^(query|raw|\$queryRawUnsafe)$' }
          - focus-metavariable: $SQL

  - id: js-path-traversal
    message: Request data chooses a file. Reduce it with path.basename, or look it up in a list.
    severity: WARNING
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-22] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers:
      - pattern: path.basename(...)
      - pattern: Number(...)
    pattern-sinks:
      - patterns:
          - pattern: fs.$METHOD($PATH, ...)
          - metavariable-regex: { metavariable: $METHOD, regex: '^(readFile|writeFile|unlink|rm|create\w+Stream)' }
          - focus-metavariable: $PATH

  - id: js-tls-unverified
    message: The server's certificate is not checked. Name a private authority with the ca option instead.
    severity: WARNING
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-295] }
    pattern-either:
      - pattern: "({ ..., rejectUnauthorized: false, ... })"
      - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'

  - id: js-jwt-unsigned
    message: A token with no signature is accepted. Take "none" out of the algorithms.
    severity: ERROR
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-347] }
    pattern: "$JWT.verify($TOKEN, $KEY, { ..., algorithms: [..., 'none', ...], ... }, ...)"

  - id: js-weak-cipher
    message: This cipher or mode does not keep data secret. Use aes-256-gcm or chacha20-poly1305.
    severity: WARNING
    languages: [javascript, typescript]
    metadata: { cwe: [CWE-327] }
    patterns:
      - pattern-either:
          - pattern: $CRYPTO.createCipheriv('$NAME', ...)
          - pattern: createCipheriv('$NAME', ...)
      - metavariable-regex: { metavariable: $NAME, regex: "(?i)^(des|rc2|rc4|bf|.*-ecb$)" }
