# Rust on the network: sockets, tokio, tonic, hyper, axum, actix-web and reqwest.
language: rust

sources:
  - in: [TcpStream, TlsStream, UnixStream, UdpSocket, UnixDatagram, VsockStream, OwnedReadHalf, ReadHalf]
    call: [read, read_exact, read_buf, read_to_end, read_to_string, read_line, try_read, peek, recv, recv_from]
    to: 1
    origin: a network peer
  - in: [TcpStream, TlsStream, UnixStream, OwnedReadHalf, ReadHalf]
    call: [read_u8, read_u16, read_u32, read_u64, read_i32, read_u16_le, read_u32_le, read_u64_le]
    origin: a network peer
  - {in: [TcpListener, UnixListener], call: [accept, incoming], origin: a network peer}
  - {call: BufReader.new, when: {1: [TcpStream, TlsStream, UnixStream, OwnedReadHalf]}, origin: a network peer}
  - {in: [Framed, FramedRead, WebSocketStream, WebSocket], call: [next, recv], origin: a network peer}
  - {call: Streaming.message, origin: a gRPC client}
  - {in: Request, call: [into_inner, get_ref, metadata], origin: a gRPC client}
  - {in: [Request, HttpRequest], call: [uri, headers, body, into_body, into_parts, query_string, match_info, cookie], origin: an HTTP client}
  - {call: Multipart.next_field, origin: an HTTP client}
  - {in: Response, call: [bytes, text, json, chunk, content_length], origin: a remote server}

entries:
  - {parameter_type: [tonic.Request, tonic.Streaming], origin: a gRPC client}
  - parameter_type: [extract.Path, extract.Query, extract.Json, extract.Form, extract.Multipart, axum.Json, axum.Form,
                     web.Path, web.Query, web.Json, web.Form, web.Payload]
    origin: an HTTP client
  - {passed_to: [routing.get, routing.post, routing.put, routing.patch, routing.delete, routing.any], input: none, origin: an HTTP client}
  - {passed_to: service_fn, input: 1, origin: an HTTP client}
  - {passed_to: .with_interceptor, input: 1, origin: a gRPC client}
  - {attribute: [get, post, put, patch, delete], input: none, origin: an HTTP client}
  - {in: Decoder, function: [decode, decode_eof], input: src, origin: a network peer}

sinks:
  - {call: [reqwest.get, blocking.get, ureq.get, ureq.post, TcpStream.connect], class: ssrf, what: address}
  - {in: [reqwest.Client, $http_client], call: [get, post, put, delete], class: ssrf, what: address}
  - {in: Redirect, call: [to, temporary, permanent], class: open-redirect, what: target}
  - {call: [response.Html, PreEscaped], class: cross-site-scripting}
  - {in: [Bytes, BytesMut], call: advance, class: panic, what: count}

signals:
  - {call: [.peer_certs, .peer_cred, .client_ca_root, .with_interceptor], signal: auth, what: identifies the caller}
  - {in: Interceptor, function: call, signal: auth}
  - {import: [tonic, prost, hyper, h2, quinn, httparse, tungstenite, tokio_util.codec], signal: protocol}
  - {call: [TcpListener.bind, UnixListener.bind, UdpSocket.bind], signal: input, what: listens for connections}
  - {call: [mpsc.unbounded_channel, mpsc.unbounded], signal: resource, what: queues without a limit}
