// What compile.sh makes of the C client. Emscripten describes neither its module nor its file system.
export default function instantiate(settings: object): Promise<any>;
