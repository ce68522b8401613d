import com.example.tags.CoActivation;
import com.example.tags.CoActivation.EdgeSlot;
import com.example.tags.CoActivation.Header;
import com.example.tags.CoActivation.Metadata;
import com.example.tags.CoActivation.PairSlot;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Prints the occupied slots of a co-activation file. */
final class Tables {
    public static void main(String[] args) throws IOException {
        try (var channel = FileChannel.open(Path.of(args[0])); var arena = Arena.ofConfined()) {
            print(channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena));
        }
    }

    private static void print(MemorySegment file) throws IOException {
        var header = CoActivation.getHeader(file);
        if (Header.getMagic(header) != Header.MAGIC_CONST || Header.getCrc(header) != Header.computeCrc(header)) {
            throw new IOException("the header is damaged");
        }
        int pairCapacity = CoActivation.getPairCapacity(file);
        int edgeCapacity = CoActivation.getEdgeCapacity(file);

        var pairs = file.asSlice(CoActivation.PAIRS_OFFSET);
        for (int i = 0; i < pairCapacity; i++) {
            var pair = PairSlot.at(pairs, i);
            if (PairSlot.getFlagsOccupied(pair)) {
                System.out.println(i + " " + PairSlot.getHashA(pair) + " " + PairSlot.getHashB(pair) + " " + PairSlot.getCount(pair));
            }
        }

        var edges = file.asSlice(CoActivation.edgesOffset(pairCapacity));
        for (int i = 0; i < edgeCapacity; i++) {
            var edge = EdgeSlot.at(edges, i);
            if (EdgeSlot.getFlagsOccupied(edge)) {
                System.out.println(i + " " + EdgeSlot.getSource(edge) + " " + EdgeSlot.getTarget(edge)
                        + " " + Float.floatToRawIntBits(EdgeSlot.getWeight(edge))
                        + " " + EdgeSlot.getLastActivated(edge) + " " + EdgeSlot.getActivations(edge));
            }
        }

        var metadata = file.asSlice(CoActivation.metadataOffset(pairCapacity, edgeCapacity));
        System.out.println(Metadata.getPairCount(metadata) + " " + Metadata.getEdgeCount(metadata));
    }
}
