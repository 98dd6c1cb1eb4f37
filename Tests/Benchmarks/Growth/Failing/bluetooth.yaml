# Six checks fail at the end of floods over Bluetooth LE.
include: mesh.yaml
duration: 1m
params: {side: 160}
world: {radio: ble}
nodes:
  phone: {count: 60}
