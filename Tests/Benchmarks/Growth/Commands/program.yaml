# A program makes N connections, one after another, and sleeps after each.
protocol: eventflit
duration: 1h
params: {N: 300}
nodes:
  hub: {role: server}
  app:
    link: lan
    program:
      - python3
      - -c
      - |
        import socket, time
        for _ in range($N):
            socket.create_connection(("10.0.0.1", 80)).close()
            time.sleep(1)
        print("done")
expect:
  - {who: app, event: output, count: 1}
