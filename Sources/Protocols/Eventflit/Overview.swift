// SquallEventflit models Eventflit and Pusher protocol 7: channels over WebSocket, with a signed HTTP API.
//
// `Eventflit.description` lists everything, and is the place to start. Client/, Server/, Backend/ (the application's
// own server) and Push/ hold the machines. Wire/ holds the messages and signatures, and Rules/ the checker.
