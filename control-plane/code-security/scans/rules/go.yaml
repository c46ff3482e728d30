rules:
  - id: go-command-injection
    message: Request data reaches a shell command. Run the program itself, with the data as an argument.
    severity: ERROR
    languages: [go]
    metadata: { cwe: [CWE-78] }
    mode: taint
    pattern-sources: &request
      - pattern: "($REQUEST : *http.Request).FormValue(...)"
      - pattern: "($REQUEST : *http.Request).PathValue(...)"
      - pattern: "($REQUEST : *http.Request).URL"
      - pattern: "($REQUEST : *http.Request).Header"
    pattern-sanitizers: &numbers
      - pattern: strconv.Atoi(...)
      - pattern: strconv.ParseInt(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: exec.Command("$SHELL", "-c", $COMMAND, ...)
              - pattern: exec.CommandContext($CONTEXT, "$SHELL", "-c", $COMMAND, ...)
          - metavariable-regex: { metavariable: $SHELL, regex: "^(.*/)?(ba|da|z)?sh$" }
          - focus-metavariable: $COMMAND

  - id: go-sql-injection
    message: Request data is part of the text of a query. Pass it as a parameter.
    severity: ERROR
    languages: [go]
    metadata: { cwe: [CWE-89] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers: *numbers
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DB.Query($SQL, ...)
              - pattern: $DB.QueryRow($SQL, ...)
              - pattern: $DB.Exec($SQL, ...)
              - pattern: $DB.QueryContext($CONTEXT, $SQL, ...)
              - pattern: $DB.ExecContext($CONTEXT, $SQL, ...)
          - focus-metavariable: $SQL

  - id: go-tls-unverified
    message: The server's certificate is not checked. Put a private authority in RootCAs instead.
    severity: WARNING
    languages: [go]
    metadata: { cwe: [CWE-295] }
    patterns:
      - pattern: "tls.Config{..., InsecureSkipVerify: true, ...}"
      - pattern-not: "tls.Config{..., VerifyConnection: $CHECK, ...}"
      - pattern-not: "tls.Config{..., VerifyPeerCertificate: $CHECK, ...}"

  - id: go-ssh-any-host-key
    message: Any host can pose as this SSH server. Use knownhosts or ssh.FixedHostKey.
    severity: WARNING
    languages: [go]
    metadata: { cwe: [CWE-322] }
    pattern: ssh.InsecureIgnoreHostKey()

  - id: go-short-rsa-key
    message: An RSA key needs at least 2048 bits.
    severity: WARNING
    languages: [go]
    metadata: { cwe: [CWE-326] }
    patterns:
      - pattern: rsa.GenerateKey($RANDOM, $BITS)
      - metavariable-comparison: { metavariable: $BITS, comparison: $BITS < 2048 }
