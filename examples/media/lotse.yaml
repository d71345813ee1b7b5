# yaml-language-server: $schema=../../manifest/lotse.schema.json
#
#   MEDIA_DIR=~/Videos lotse call examples/media inspect input=holiday.mp4
version: 1
name: media
release: 1.0.0

instructions:
  - Paths start from the user's media folder, and cannot leave it.

sources:
  ffmpeg: &program
    command: ${FFMPEG:-ffmpeg}
    places: [/opt/homebrew/bin, /usr/local/bin, $LOCALAPPDATA/Microsoft/WinGet/Links]
    roots: ["${MEDIA_DIR:-.}"]
    show_stderr: true
  ffprobe:
    <<: *program
    command: ${FFPROBE:-ffprobe}

models:
  Media:
    fields:
      format:
        fields:
          format_name: string
          duration: {rule: Seconds.}
          size: {rule: Bytes.}
      streams:
        items:
          fields:
            codec_type: string
            codec_name: string
            width: {type: integer, required: false}
            height: {type: integer, required: false}
  Made:
    fields: {path: string, bytes: integer, file: file}

presenters:
  media: {model: Media, show: ["*"]}
  picture: {model: Made, show: [file]}
  clip:
    model: Made
    show: [path, bytes]
    next: {tool: inspect, arguments: {input: "{path}"}}

tools:
  inspect:
    verb: query
    description: Get the length, format and streams of a video or sound file.
    params: {input: path}
    returns: media
    source: ffprobe
    command:
      args:
        - &quiet [-loglevel, error]
        # A playlist is a file that names others, which could lie anywhere. These formats name none.
        - &input [-format_whitelist, "mov,matroska,avi,mpegts,ogg,wav,mp3,flac,gif", -i, "{input}"]
        - [-of, json, -show_format, -show_streams]
      output: json

  frame:
    verb: query
    description: See one frame of a video.
    params:
      input: path
      at: {type: number, min: 0, default: 0, description: Seconds from the start.}
      width: {type: integer, min: 16, max: 1920, default: 640}
    returns: picture
    source: ffmpeg
    command:
      args: [*quiet, [-ss, "{at}"], *input, [-frames:v, "1"], [-vf, "scale={width}:-1"], "{file}"]
      output: file
      file: frame.jpg

  convert:
    verb: mutation
    description: Convert or trim a video or sound file.
    params:
      input: path
      output: {type: path, pattern: '\.(mp4|mkv|webm|mp3|wav|flac|gif)$', description: Its extension chooses the format.}
      start: {type: number, min: 0, required: false, description: Seconds from the start.}
      seconds: {type: number, min: 0, required: false, description: How much to keep.}
      mute: {type: boolean, default: false}
      overwrite: {type: boolean, default: false}
    returns: clip
    source: ffmpeg
    timeout: 10m
    concurrency: 2
    command:
      args:
        - *quiet
        - [-ss, "{start}"]
        - *input
        - [-t, "{seconds}"]
        - {if: mute, args: -an}
        - {if: overwrite, args: -y}
        - {unless: overwrite, args: -n}
        - "{output}"
      output: file
      file: "{output}"
