package hebbian

import (
	"testing"

	"github.com/offsetmap/offsetmap/hebbian/internal/coax"
	"github.com/offsetmap/offsetmap/hebbian/internal/hcsr"
)

// These are the only literal offsets of the package. They are Spector's, so they must never change.
func TestLayoutIsSpectors(t *testing.T) {
	type numbers = []int64
	for _, c := range []struct {
		what      string
		got, want numbers
	}{
		{"co-activation header", numbers{
			coax.HeaderMagicOffset, coax.HeaderVersionOffset, coax.HeaderShapeOffset, coax.HeaderFlagsOffset,
			coax.HeaderCapacityOffset, coax.HeaderCountOffset, coax.HeaderStrideOffset, coax.HeaderLayoutOffset,
			coax.HeaderCreatedOffset, coax.HeaderFlushedOffset, coax.HeaderCRCOffset, coax.HeaderSize,
		}, numbers{0, 4, 8, 12, 16, 24, 32, 36, 40, 48, 56, 64}},
		{"graph header", numbers{
			hcsr.HeaderMagicOffset, hcsr.HeaderVersionOffset, hcsr.HeaderShapeOffset, hcsr.HeaderFlagsOffset,
			hcsr.HeaderCapacityOffset, hcsr.HeaderCountOffset, hcsr.HeaderStrideOffset, hcsr.HeaderLayoutOffset,
			hcsr.HeaderCreatedOffset, hcsr.HeaderFlushedOffset, hcsr.HeaderCRCOffset, hcsr.HeaderSize,
		}, numbers{0, 4, 8, 12, 16, 24, 32, 36, 40, 48, 56, 64}},
		{"flags", numbers{
			coax.HeaderFlagsPersistentMask, coax.HeaderFlagsEncryptedMask, coax.HeaderFlagsDirtyMask,
			hcsr.HeaderFlagsPersistentMask, hcsr.HeaderFlagsEncryptedMask, hcsr.HeaderFlagsDirtyMask,
			coax.PairSlotFlagsOccupiedMask, coax.EdgeSlotFlagsOccupiedMask,
		}, numbers{1, 2, 4, 1, 2, 4, 1, 1}},
		{"co-activation identity", numbers{
			coax.HeaderMagicConst, coax.HeaderLayoutConst, coax.CoActivationLayoutID, coax.CoActivationVersion,
		}, numbers{0x534D4B4D, 0x434F4158, 'C'<<24 | 'O'<<16 | 'A'<<8 | 'X', 3}},
		{"graph identity", numbers{
			hcsr.HeaderMagicConst, hcsr.HeaderLayoutConst, hcsr.HebbianLayoutID, hcsr.HebbianVersion,
		}, numbers{0x534D4B4D, 0x48435352, 'H'<<24 | 'C'<<16 | 'S'<<8 | 'R', 1}},
		{"co-activation sub-header", numbers{
			coax.CoActivationPairCapacityOffset, coax.CoActivationEdgeCapacityOffset, coax.CoActivationPairsOffset,
			coax.CoActivationPairsOffset - coax.HeaderSize,
		}, numbers{64, 68, 72, 8}},
		{"co-activation regions for 100 and 7 slots", numbers{
			must(coax.CoActivationEdgesOffset(100))(t), must(coax.CoActivationMetadataOffset(100, 7))(t),
		}, numbers{72 + 32*100, 72 + 32*100 + 40*7}},
		{"pair slot", numbers{
			coax.PairSlotHashAOffset, coax.PairSlotHashBOffset, coax.PairSlotCountOffset, coax.PairSlotFlagsOffset, coax.PairSlotSize,
		}, numbers{0, 8, 16, 20, 32}},
		{"edge slot", numbers{
			coax.EdgeSlotSourceOffset, coax.EdgeSlotTargetOffset, coax.EdgeSlotWeightOffset, coax.EdgeSlotLastActivatedOffset,
			coax.EdgeSlotActivationsOffset, coax.EdgeSlotFlagsOffset, coax.EdgeSlotSize,
		}, numbers{0, 8, 16, 24, 32, 36, 40}},
		{"checkpoint region", numbers{
			coax.CheckpointMagicOffset, coax.CheckpointVersionOffset, coax.CheckpointHighWaterMarkOffset,
			coax.CheckpointMetadataOffset + coax.MetadataPairCountOffset, coax.CheckpointMetadataOffset + coax.MetadataEdgeCountOffset,
			coax.CheckpointMetadataOffset + coax.MetadataTagCountOffset, coax.CheckpointMetadataOffset + coax.MetadataTagsOffset,
		}, numbers{0, 4, 8, 16, 20, 24, 28}},
		{"tag entry, and its size with an empty name", numbers{
			coax.TagEntryHashOffset, coax.TagEntryNameOffset, int64(len(must(coax.AppendTagEntry(nil, coax.TagEntryValue{}))(t))),
		}, numbers{0, 8, 12}},
		{"bandit record", numbers{
			coax.BanditRecordContextOffset, coax.BanditRecordProfileOffset, coax.BanditRecordAverageOffset, coax.BanditRecordSignalsOffset,
			coax.BanditRecordPositiveOffset, coax.BanditRecordUpdatedOffset, coax.BanditRecordSize,
		}, numbers{0, 8, 12, 16, 20, 24, 32}},
		{"graph sub-header", numbers{
			hcsr.HebbianSubHeaderOffset + hcsr.SubHeaderEdgeCapacityOffset, hcsr.HebbianSubHeaderOffset + hcsr.SubHeaderCycleOffset,
			hcsr.SubHeaderSize, hcsr.HebbianOffsetsOffset,
		}, numbers{64, 68, 16, 80}},
		{"graph regions for 100 nodes and 7 edges", numbers{
			must(hcsr.HebbianEdgesOffset(100))(t), must(hcsr.HebbianSize(100, 7))(t),
		}, numbers{84 + 4*100, 84 + 4*100 + 12*7}},
		{"graph edge", numbers{
			hcsr.EdgeNeighborOffset, hcsr.EdgeWeightOffset, hcsr.EdgeLastCycleOffset, hcsr.EdgeBridgeOffset, hcsr.EdgeFlagsOffset, hcsr.EdgeSize,
		}, numbers{0, 4, 8, 10, 11, 12}},
		{"tag hashes", numbers{
			coax.Hash(""), coax.Hash("java"), coax.Hash("café"), coax.Hash("\U0001F9E0"),
		}, numbers{-3750763034362895579, -7484549517624850491, -5388282553380019492, -1881189584779121997}},
	} {
		same(t, c.what, c.got, c.want)
	}
}
