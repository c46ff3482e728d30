rules:
  - id: java-command-injection
    message: Request data becomes a command line. Use ProcessBuilder with a fixed program and separate arguments.
    severity: ERROR
    languages: [java]
    metadata: { cwe: [CWE-78] }
    mode: taint
    pattern-sources: &request
      - pattern: (HttpServletRequest $REQUEST).getParameter(...)
      - pattern: (HttpServletRequest $REQUEST).getHeader(...)
    pattern-sanitizers: &numbers
      - pattern: Integer.parseInt(...)
      - pattern: Long.parseLong(...)
    pattern-sinks:
      - pattern: Runtime.getRuntime().exec(...)

  - id: java-sql-injection
    message: Request data is part of the text of a query. Bind it to a prepared statement.
    severity: ERROR
    languages: [java]
    metadata: { cwe: [CWE-89] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers: *numbers
    pattern-sinks:
      - patterns:
          - pattern: $DB.$METHOD($SQL, ...)
          - metavariable-regex:
              metavariable: $METHOD
              regex: "^(executeQuery|executeUpdate|prepareStatement|createNativeQuery)$"
          - focus-metavariable: $SQL

  - id: java-weak-cipher
    message: This cipher or mode does not keep data secret (plain "AES" means ECB). Use AES/GCM/NoPadding.
    severity: WARNING
    languages: [java]
    metadata: { cwe: [CWE-327] }
    patterns:
      - pattern: Cipher.getInstance("$NAME", ...)
      - metavariable-regex: { metavariable: $NAME, regex: "(?i)^(DES|RC2|RC4|Blowfish|AES$|AES/ECB)" }
