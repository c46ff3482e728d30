rules:
  - id: py-command-injection
    message: Request data reaches a shell command. Give subprocess a list of arguments, without shell=True.
    severity: ERROR
    languages: [python]
    metadata: { cwe: [CWE-78] }
    mode: taint
    pattern-sources: &request
      - patterns:
          - pattern-either:
              - pattern: request.$PART
              - pattern: flask.request.$PART
          - metavariable-regex: { metavariable: $PART, regex: "^(args|form|values|json|data|cookies|GET|POST|body)$" }
    pattern-sanitizers:
      - pattern: shlex.quote(...)
      - pattern: int(...)
    pattern-sinks:
      - pattern: os.system(...)
      - pattern: os.popen(...)
      - patterns:
          - pattern: subprocess.$RUN($COMMAND, ..., shell=True, ...)
          - focus-metavariable: $COMMAND

  - id: py-code-injection
    message: Request data is run as code. Parse it with json.loads or ast.literal_eval.
    severity: ERROR
    languages: [python]
    metadata: { cwe: [CWE-95] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers: &numbers
      - pattern: int(...)
      - pattern: float(...)
    pattern-sinks:
      - pattern: eval(...)
      - pattern: exec(...)

  - id: py-sql-injection
    message: Request data is part of the text of a query. Pass it as a parameter.
    severity: ERROR
    languages: [python]
    metadata: { cwe: [CWE-89] }
    mode: taint
    pattern-sources: *request
    pattern-sanitizers: *numbers
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $CURSOR.execute($SQL, ...)
              - pattern: $MODEL.objects.raw($SQL, ...)
          - pattern-not: $CURSOR.execute(<... $QUERY.where(...) ...>, ...)
          - pattern-not: $CURSOR.execute(<... $QUERY.filter_by(...) ...>, ...)
          - focus-metavariable: $SQL

  - id: py-template-injection
    message: Request data becomes a template, which can run code. Pass it as a variable of a fixed template.
    severity: ERROR
    languages: [python]
    metadata: { cwe: [CWE-1336] }
    mode: taint
    pattern-sources: *request
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: flask.render_template_string($SOURCE, ...)
              - pattern: jinja2.Template($SOURCE, ...)
          - focus-metavariable: $SOURCE

  - id: py-pickle-of-request
    message: Unpickling request data runs whatever code its sender chose. Use JSON.
    severity: ERROR
    languages: [python]
    metadata: { cwe: [CWE-502] }
    mode: taint
    pattern-sources: *request
    pattern-sinks:
      - pattern: pickle.loads(...)

  - id: py-yaml-unsafe-load
    message: This loader builds any Python object that the document names. Use yaml.safe_load.
    severity: WARNING
    languages: [python]
    metadata: { cwe: [CWE-502] }
    pattern-either:
      - pattern: yaml.unsafe_load(...)
      - pattern: yaml.load(..., Loader=yaml.Loader)
      - pattern: yaml.load(..., Loader=yaml.UnsafeLoader)

  - id: py-tls-unverified
    message: The server's certificate is not checked. Give verify the path of a private authority instead.
    severity: WARNING
    languages: [python]
    metadata: { cwe: [CWE-295] }
    pattern-either:
      - pattern: requests.$METHOD(..., verify=False, ...)
      - pattern: httpx.$METHOD(..., verify=False, ...)
      - pattern: ssl._create_unverified_context(...)

  - id: py-flask-debugger
    message: Flask's debugger runs code for whoever reaches it. Switch it on from the environment, in development only.
    severity: WARNING
    languages: [python]
    metadata: { cwe: [CWE-489] }
    patterns:
      - pattern-inside: |
          $APP = flask.Flask(...)
          ...
      - pattern: $APP.run(..., debug=True, ...)
