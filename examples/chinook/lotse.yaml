# yaml-language-server: $schema=../../manifest/lotse.schema.json
# Serves the Chinook sample database, read-only. Set CHINOOK_DB to the absolute path of its SQLite file.
version: 1
name: chinook
release: 1.0.0
instructions: This is the catalogue and the customer list of a music shop.

sources:
  db:
    sqlite: ${CHINOOK_DB}

models:
  Artist:
    fields:
      artist_id: {type: integer, id: artist}
      name: {nullable: true}
      albums: {type: integer, description: How many albums the shop has.}
  Album:
    fields:
      album_id: {type: integer, id: album}
      title: string
      artist_id: {id: artist}
      artist: {nullable: true}
    fillable: {filter: [artist_id]}
  Track:
    fields:
      track_id: {type: integer, id: track}
      name: string
      album_id: {id: album, nullable: true}
      composer: {nullable: true}
      genre: {nullable: true}
      milliseconds: integer
      unit_price: {type: number, rule: "A decimal amount, not cents."}
      playlists: {items: string}
    fillable: {filter: [album_id]}
  Customer:
    fields:
      customer_id: {type: integer, id: customer}
      name: string
      company: {nullable: true}
      country: {nullable: true}
      email: string
      phone: {nullable: true}
    masked: {name: full, email: email, phone: last4}
    lookup: [email]
    fillable: {filter: [country, email]}

presenters:
  artist: {model: Artist, show: [artist_id, name, albums]}
  album: {model: Album, show: [album_id, title, artist_id, artist]}
  track_summary: {model: Track, show: [track_id, name, album_id, milliseconds], limit: 200}
  track:
    model: Track
    show: [track_id, name, album_id, composer, genre, milliseconds, unit_price, playlists]
    next:
      - {tool: list_tracks, arguments: {album_id: "{album_id}"}, why: The other tracks of its album.}
  customer: {model: Customer, show: [customer_id, name, company, country, email, phone]}

tools:
  list_artists:
    verb: query
    description: List artists by name.
    params:
      search: {required: false, description: Text that the name contains.}
    returns: artist
    list: true
    sql:
      run: |
        SELECT ArtistId AS artist_id, Name AS name,
               (SELECT count(*) FROM Album WHERE Album.ArtistId = Artist.ArtistId) AS albums
        FROM Artist
        WHERE :search IS NULL OR instr(lower(Name), lower(:search))
      key: [name, artist_id]
      total: true

  list_albums:
    verb: query
    description: List albums by title.
    profile: filter
    returns: album
    list: true
    sql:
      run: |
        SELECT AlbumId AS album_id, Title AS title, ArtistId AS artist_id, Name AS artist
        FROM Album JOIN Artist USING (ArtistId)
        WHERE :artist_id IS NULL OR ArtistId = :artist_id
      key: [title, album_id]
      total: true

  list_tracks:
    verb: query
    description: List tracks, all or those of one album.
    profile: filter
    params:
      search: {required: false, description: Text that the name contains.}
    returns: track_summary
    list: true
    sql:
      run: |
        SELECT TrackId AS track_id, Name AS name, AlbumId AS album_id, Milliseconds AS milliseconds
        FROM Track
        WHERE (:album_id IS NULL OR AlbumId = :album_id)
          AND (:search IS NULL OR instr(lower(Name), lower(:search)))
      key: [track_id]
      total: true

  get_track:
    verb: query
    description: Get one track, with its composer, genre, price and playlists.
    params: {track_id: {id: track}}
    returns: track
    sql: |
      SELECT TrackId AS track_id, Track.Name AS name, AlbumId AS album_id, Composer AS composer,
             Genre.Name AS genre, Milliseconds AS milliseconds, UnitPrice AS unit_price,
             (SELECT json_group_array(DISTINCT Playlist.Name)
              FROM PlaylistTrack JOIN Playlist USING (PlaylistId)
              WHERE PlaylistTrack.TrackId = Track.TrackId) AS playlists
      FROM Track LEFT JOIN Genre USING (GenreId)
      WHERE TrackId = :track_id

  list_customers:
    verb: query
    description: List customers. Personal data is masked; a known email address finds its customer.
    profile: filter
    returns: customer
    list: true
    sql:
      run: |
        SELECT CustomerId AS customer_id, FirstName || ' ' || LastName AS name, Company AS company,
               Country AS country, Email AS email, Phone AS phone
        FROM Customer
        WHERE (:country IS NULL OR Country = :country COLLATE NOCASE)
          AND (:email IS NULL OR Email = :email COLLATE NOCASE)
      key: [customer_id]
      total: true
